"""What reaches the screen, judged from pixels, under zoom, forced colours and translation."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from fisherbeads.studies.wording import TEXTS as STUDY_TEXTS
from fisherbeads.tasks.fisher.wording import TEXTS as FISHER_TEXTS
from tests.browser.expectations import assert_stored
from tests.browser.hosted import CODES, beads, checked, draws, fisher, questionnaire

RED, BLACK, BLUE = (238, 59, 36), (20, 24, 29), (22, 88, 199)
WATER, PAPER = (211, 236, 248), (251, 250, 247)
# What the browser's own bars leave of 1366 x 768 at 150%.
ZOOMED_LAPTOP = {"viewport": {"width": 910, "height": 420}, "device_scale_factor": 1.5}
PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
OVERFLOW = """() => {
    const {scrollWidth, scrollHeight, clientWidth, clientHeight} = document.documentElement;
    return [scrollWidth - clientWidth, scrollHeight - clientHeight];
}"""
# As Chrome's translation does, this replaces every text node with other elements.
TRANSLATE = """new MutationObserver(() => {
    const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (document.body && walker.nextNode()) texts.push(walker.currentNode);
    for (const text of texts) {
        if (text.parentElement.closest("font, script, [translate=no]")) continue;
        const font = document.createElement("font");
        font.textContent = text.data.replace(/\\w/g, "ж");
        text.replaceWith(font);
    }
}).observe(document, {childList: true, subtree: true});"""

# Of 200 layouts, those in which a fish's nose or tail comes within 2 units of the shore.
STRANDED = """async () => {
    const {href} = document.querySelector("link[rel=stylesheet]");
    const {lakes} = await import(new URL("../tasks/fisher/art.js", href));
    const scene = document.querySelector(".scene svg");
    return [...Array(200).keys()].filter((layout) => {
        scene.replaceChildren(lakes(0.5, layout));
        return [...scene.firstChild.children].some(({children: [ground, ...schools]}) => {
            const water = ground.querySelector("[fill='#d3ecf8']");
            water.setAttribute("stroke-width", 4);
            const mirror = ground.transform.baseVal[0].matrix.a;
            const outlines = schools.map((school) => school.getAttribute("d")).join("");
            return [...outlines.matchAll(/M(\\S+) ([^a-df-z]+)c(-?)/g)].some(([, x, y, right]) => {
                const tail = +x + (right ? -26 : 26);
                return [[+x, +y], [tail, +y - 5.5], [tail, +y + 5.5]]
                    .map(([x, y]) => new DOMPoint(x * mirror, y))
                    .some((tip) => !water.isPointInFill(tip) || water.isPointInStroke(tip));
            });
        });
    });
}"""


def pixels(person, selector):
    shot = person.page.screenshot(clip=person.box(selector))
    return np.asarray(Image.open(BytesIO(shot)).convert("RGB")).astype(int)


def near(image, colour):
    return np.abs(image - colour).max(axis=-1) < 12


def fish_in(lake):
    """How many red and black fish. Two that touched would count as one."""
    water = ndimage.binary_fill_holes(near(lake, WATER))
    # The opening removes the specks that smoothing cuts off the tips of fins.
    bodies = (ndimage.binary_opening(near(lake, colour) & water) for colour in (RED, BLACK))
    return tuple(ndimage.label(mask)[1] for mask in bodies)


def halves(image):
    return np.array_split(image, 2, axis=1)


def basket_area(half):
    rows, columns = np.nonzero(~near(half, PAPER))
    return np.ptp(rows) * np.ptp(columns)


def test_the_pixels_show_the_stored_prior_and_likelihood(host, visit):
    # The paper's cues, and the finest and the most extreme of an efficient design.
    cues = [(0.8, 0.3), (0.1, 0.6), (0.55, 0.95), (0.05, 0.45), (0.95, 0.05)]
    study = host(fisher() | {"trials": [{"prior": p, "likelihood": red} for p, red in cues]})
    person = visit(study.link, device_scale_factor=2).proceed_to("lakes")
    seen = []
    while person.settle() == "lakes":
        lakes = [fish_in(half) for half in halves(pixels(person, ".scene"))]
        # A screenshot is too slow to catch a timed stage, so each is called back.
        stages = {}
        for screen in ("fixation", "baskets", "blank", "lakes"):
            person.page.evaluate("(screen) => { document.body.dataset.screen = screen }", screen)
            stages[screen] = pixels(person, ".scene")
        assert near(stages["blank"], PAPER).all()
        assert near(stages["fixation"], BLACK).any()
        assert not near(stages["baskets"], WATER).any()
        left, right = map(basket_area, halves(stages["baskets"]))
        seen.append((left / (left + right), lakes))
        person.act()

    for row, (prior, lakes) in zip(study.rows("fisher"), seen, strict=True):
        reds = round(100 * row["likelihood"])
        assert prior == pytest.approx(row["prior"], abs=0.005)
        assert lakes == [(reds, 100 - reds), (100 - reds, reds)]


def test_every_fish_swims_clear_of_the_shore(host, visit):
    person = visit(host(fisher(1)).link).proceed_to("lakes")
    assert person.page.evaluate(STRANDED) == []


def test_the_pixels_show_the_stored_beads_and_the_jars_ratio(host, visit):
    study = host(beads("10", majority=85))
    person = visit(study.link, device_scale_factor=2).proceed_to("jars")
    for jar, share in zip(halves(pixels(person, ".jars")), (0.15, 0.85), strict=True):
        red, blue = (near(jar, colour).sum() for colour in (RED, BLUE))
        assert blue / (red + blue) == pytest.approx(share, abs=0.005)
    person.act()
    seen = []
    while person.settle() == "bead":
        bead = pixels(person, ".latest .bead")
        seen.append((near(bead, RED).any(), near(bead, BLUE).any()))
        person.act()

    assert seen == [(False, True), (True, False)]
    assert study.column("beads", "bead") == [1, 0]


@pytest.mark.parametrize("device", [ZOOMED_LAPTOP, PHONE], ids=["zoomed laptop", "phone"])
def test_trials_fit_a_small_screen(host, visit, device):
    study = host(fisher(1), beads("10"), draws("01"), devices=["desktop", "phone"])
    person = visit(study.link, **device)

    def check_fit(screen):
        sideways, downward = person.page.evaluate(OVERFLOW)
        assert sideways == 0, screen
        assert downward == 0 or screen not in ("lakes", "jars", "bead"), screen

    person.proceed_to("end", check_fit)
    assert_stored(study.rows("fisher"), person.fisher)


def test_a_resize_within_a_trial_keeps_the_scale(host, visit):
    study = host(fisher(2))
    person = visit(study.link).proceed_to("lakes")
    person.answer_lakes(0.8)
    person.settle()
    wide = person.box(".track")["width"]
    person.page.set_viewport_size(ZOOMED_LAPTOP["viewport"])
    assert person.box(".track")["width"] < 0.7 * wide
    assert person.page.evaluate(OVERFLOW) == [0, 0]
    person.answer_lakes(0.8)

    assert study.column("fisher", "confidence", count=2) == pytest.approx([0.8, 0.8], abs=0.004)


@pytest.mark.parametrize("forced_colors", ["none", "active"])
def test_forced_dark_colours_leave_the_stimuli_alone(host, visit, forced_colors):
    person = visit(host(fisher(1), beads("1")).link)
    browser = person.page.context.new_cdp_session(person.page)
    for screen, selector in (("lakes", ".scene"), ("bead", ".latest .bead")):
        person.proceed_to(screen)
        images = []
        for dark in (False, True):
            person.page.emulate_media(
                color_scheme="dark" if dark else "light",
                forced_colors=forced_colors if dark else "none",
            )
            browser.send("Emulation.setAutoDarkModeOverride", {"enabled": dark})
            images.append(pixels(person, selector)[2:-2, 2:-2])
        assert near(*images).all()


def test_translation_changes_no_stored_answer(host, visit):
    pet = {"name": "pet", "text": "Your pet?", "kind": "choice", "options": ["Cat", "Dog"]}
    study = host(questionnaire(pet), fisher(1), beads("10"))
    person = visit()
    person.page.add_init_script(TRANSLATE)
    person.open(study.link).proceed_to("questionnaire")
    assert "Dog" not in person.text
    person.click(".options label:last-child")
    person.press("send")

    assert person.finish().code == CODES["completed"]
    assert study.column("questions", "label") == ["Dog"]
    assert_stored(study.rows("fisher"), person.fisher)
    assert_stored(study.rows("beads"), person.beads)


def test_a_right_to_left_study_shows_only_its_own_words_and_keeps_left_on_the_left(host, visit):
    question = {"text": "؟", "options": ["نعم", "لا"]}
    study = host(
        checked(fisher(1, texts=dict.fromkeys(FISHER_TEXTS, "سمك"))) | {"questions": [question]},
        title="عنوان",
        consent="موافقة",
        direction="rtl",
        language="ar",
        texts=dict.fromkeys(STUDY_TEXTS, "نص"),
        recruiting={"codes": {"completed": "123"}},
    )
    person = visit(study.link)

    def check_words(screen):
        said = person.page.evaluate(
            """() => document.body.innerText + [...document.querySelectorAll("*")]
                .flatMap((element) => [element.ariaLabel, element.ariaValueText]).join("")"""
        )
        assert not any(letter.isascii() and letter.isalpha() for letter in said), (screen, said)

    person.proceed_to("lakes", check_words)
    assert person.box(".ring-label.left")["x"] < person.box(".ring-label.right")["x"]
    person.proceed_to("end", check_words)
    assert_stored(study.rows("fisher"), person.fisher)
