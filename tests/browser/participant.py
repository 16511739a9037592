"""A person who does a study through its real screens, and notes what they saw and answered.

    person = Participant(page).open(link)
    person.proceed_to("lakes")      # does whatever each screen asks, until that one shows
    person.finish()                 # the same, up to the last screen
    person.code, person.fisher, person.beads

They judge from what the page draws, and never see the plan.
"""

import math
from collections.abc import Callable, Mapping
from random import Random
from typing import Any, Self

from fisherbeads.tasks.beads.wording import QUESTIONS as BEADS_QUESTIONS
from fisherbeads.tasks.beads.wording import TEXTS as BEADS_TEXTS
from fisherbeads.tasks.draws.wording import TEXTS as DRAWS_TEXTS
from fisherbeads.tasks.fisher.wording import QUESTIONS as FISHER_QUESTIONS
from tests.support.processes import wait_for

MOST_SCREENS = 400
WAITS = {"loading", "saving", "busy"}
PASSING = WAITS | {"preparing", "fixation", "baskets", "blank", "answered", "drawing"}
DEAD_ENDS = {"end", "refused", "gone", "error", "other_tab", "device", "small_window"}
RIGHT_ANSWERS = {q.text: q.options[q.correct - 1] for q in FISHER_QUESTIONS + BEADS_QUESTIONS} | {
    BEADS_TEXTS["bonus_question"]: BEADS_TEXTS["bonus_answer_honest"],
    DRAWS_TEXTS["bonus_question"]: DRAWS_TEXTS["bonus_answer_both"],
}

BOX = """(selector) => {
    const element = document.querySelector(selector);
    element?.scrollIntoView({block: "nearest"});
    return element?.getBoundingClientRect().toJSON();
}"""
FISHER_SCENE = """() => {
    const leftFirst = (selector) => [...document.querySelectorAll(selector)]
        .sort((a, b) => a.getBoundingClientRect().x - b.getBoundingClientRect().x);
    const [left, right] = leftFirst(".baskets svg > g > g")
        .map((basket) => basket.getBoundingClientRect().width ** 2);
    const reds = leftFirst(".lakes svg > g > g > path[fill='#ee3b24']")
        .map((school) => school.getAttribute("d").split("M").length - 1);
    return {prior: Math.round(100 * left / (left + right)) / 100, likelihood: reds[0] / 100};
}"""
BEADS_IN = """(part) => [...document.querySelectorAll(`${part} .bead circle`)].map((bead) => {
    const [red, , blue] = getComputedStyle(bead).fill.match(/\\d+/g).map(Number);
    return Number(blue > red);
})"""
FIELDS = """() => [...document.querySelectorAll(".field")].map((field) => ({
    text: field.querySelector("legend, label").firstChild.textContent,
    options: [...field.querySelectorAll(".options label")].map((label) => label.textContent),
    minimum: field.querySelector("input")?.dataset.minimum,
}))"""


def logit(probability: float) -> float:
    return math.log(probability / (1 - probability))


class Participant:
    """`page` is Playwright's, or anything with its goto, evaluate, mouse.click and keyboard.type.

    `answers` maps a question's text to an option's label, or to what is typed. Other questions get
    their first option, and the tasks' own comprehension questions their right one.
    """

    def __init__(self, page: Any, answers: Mapping[str, str] = {}, seed: int = 0) -> None:
        self.page = page
        self.answers = RIGHT_ANSWERS | dict(answers)
        self.random = Random(seed)
        self.draws_before_deciding = 3
        self.fisher: list[dict[str, float]] = []
        self.beads: list[dict[str, Any]] = []
        self._sequence: list[int] = []

    def open(self, link: str) -> Self:
        self.page.goto(link)
        self.settle()
        return self

    def reload(self) -> str:
        self.page.reload()
        return self.settle()

    @property
    def screen(self) -> str:
        return self.page.evaluate("() => document.body.dataset.screen")

    @property
    def text(self) -> str:
        return self.page.evaluate("() => document.querySelector('main').innerText")

    @property
    def code(self) -> str | None:
        return self.page.evaluate("() => document.querySelector('.code strong')?.textContent")

    def wait_for(self, screen: str) -> None:
        wait_for(lambda: self.screen == screen, what=f"the screen {screen}")

    def skip_delays(self) -> None:
        """Show at once what a waiting screen shows only after a while."""
        self.page.evaluate("() => document.getAnimations().forEach((delay) => delay.finish())")

    def settle(self) -> str:
        """Wait for a screen that waits for the person."""
        return wait_for(lambda: (screen := self.screen) not in PASSING and screen, what="rest")

    def proceed_to(self, target: str, on_screen: Callable[[str], None] | None = None) -> Self:
        for _ in range(MOST_SCREENS):
            screen = self.settle()
            if on_screen:
                on_screen(screen)
            if screen == target:
                return self
            assert screen not in DEAD_ENDS, f"Reached {screen}, not {target}: {self.text}"
            self.act()
        raise AssertionError(f"Stuck on {self.screen}: {self.text}")

    def finish(self) -> Self:
        return self.proceed_to("end")

    def act(self) -> None:
        """Do what the screen asks, as a willing person would."""
        match self.settle():
            case "consent":
                self.press("agree")
            case "check" | "questionnaire":
                self.fill_in()
                self.press("send")
            case "lakes":
                self.answer_lakes()
            case "bead":
                self.answer_bead()
            case "jars":
                self._sequence = []
                self.press("continue")
            case _:
                self.press("continue")

    def box(self, selector: str) -> dict[str, float]:
        return wait_for(lambda: self.page.evaluate(BOX, selector), what=selector)

    def point_in(self, selector: str, across: float = 0.5) -> tuple[float, float]:
        box = self.box(selector)
        return box["x"] + box["width"] * across, box["y"] + box["height"] / 2

    def click(self, selector: str, across: float = 0.5) -> None:
        self.page.mouse.click(*self.point_in(selector, across))

    def press(self, action: str) -> None:
        self.click(f"[data-action={action}]")

    def confirm(self, action: str) -> None:
        """Press a button that asks "are you sure?", say yes, and wait for the ending."""
        self.press(action)
        self.press("confirm")
        wait_for(lambda: self.page.evaluate("() => !document.querySelector('dialog')"))
        self.wait_for("end")

    def fill_in(self) -> None:
        for place, field in enumerate(self.page.evaluate(FIELDS), 1):
            selector = f"form > :nth-child({place})"
            if not self.box(selector)["height"]:
                continue
            wanted = self.answers.get(field["text"])
            if options := field["options"]:
                option = options.index(wanted) + 1 if wanted else 1
                self.click(f"{selector} label:nth-child({option}) input")
            else:
                self.click(f"{selector} :is(input, textarea)", across=0.2)
                self.page.keyboard.type(wanted or field.get("minimum") or "1")

    def ring_point(self, confidence: float, radius: float = 0.88) -> tuple[float, float]:
        """Where on the half ring a confidence in the left lake is. Its outer edge is radius 1."""
        box = self.box(".track")
        reach = radius * box["width"] / 2
        angle = math.pi * confidence
        return (
            box["x"] + box["width"] / 2 + reach * math.cos(angle),
            box["bottom"] - reach * math.sin(angle),
        )

    def scene(self) -> dict[str, float]:
        """The left basket's share of the area, and the left lake's share of red fish."""
        return self.page.evaluate(FISHER_SCENE)

    def answer_lakes(self, confidence: float | None = None) -> None:
        seen = self.scene()
        if confidence is None:
            confidence = self._belief(0.6 * logit(seen["prior"]) + logit(seen["likelihood"]))
        self.page.mouse.click(*self.ring_point(confidence))
        self.fisher.append(seen | {"confidence": confidence})

    def beads_in_view(self) -> list[int]:
        """The memory aid's beads and then the latest, with 1 for blue."""
        earlier = self.page.evaluate(BEADS_IN, ".earlier")
        return earlier + self.page.evaluate(BEADS_IN, ".latest")

    def answer_bead(self) -> None:
        bead = self.beads_in_view()[-1]
        self._sequence.append(bead)
        blue = self._belief(0.7 * sum(2 * seen - 1 for seen in self._sequence[-4:]))
        buttons = self.page.evaluate(
            "() => [...document.querySelectorAll('.answers button')].map((b) => b.disabled)"
        )
        answer: dict[str, Any]
        if len(buttons) == 7:
            point = round(blue * 6)
            self.click(f".answers button:nth-child({point + 1})")
            answer = {"rating": point / 6}
        elif buttons:
            decide = buttons[1] or len(self._sequence) >= self.draws_before_deciding
            choice = ("blue" if blue > 0.5 else "red") if decide else "draw"
            self.click(f".answers .{choice if decide else 'neutral'}")
            answer = {"choice": choice}
        else:
            self.click(".track", across=blue)
            answer = {"rating": blue}
        self.beads.append({"bead": bead} | answer)

    def _belief(self, evidence: float) -> float:
        return 1 / (1 + math.exp(-evidence - self.random.gauss(0, 0.3)))
