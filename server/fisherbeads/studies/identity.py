"""Give each step and item of an edited study the id that it had, or a new one.

Results and columns hang on these ids. Where an edit could mean two things, and people have
answered already, the researcher is asked.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from fisherbeads.errors import InputError
from fisherbeads.studies.definition import Study
from fisherbeads.tasks.contract.step import Step
from fisherbeads.tasks.questionnaire.matching import Match, match_items, with_item_ids
from fisherbeads.tasks.questionnaire.step import QuestionnaireStep

# The answers to a doubt.
REWORDED, EDITED, NEW = "reworded", "edited", "new"
# A step's fields that are worked out at each save, and so are in no file.
WORKED_OUT = {"item_ids", "dropped_checks"}
_EXAMPLES = 5


@dataclass(frozen=True)
class Doubt:
    step: str
    question: str
    changes: list[str]
    answers: dict[str, str]  # each with its consequence


class AmbiguousEdit(InputError):
    def __init__(self, doubts: list[Doubt]) -> None:
        super().__init__(" ".join(doubt.question for doubt in doubts))
        self.doubts = doubts


def forms_by_key(history: Sequence[Study]) -> dict[str, list[Step]]:
    """The forms that each step has had, oldest first. The latest steps come last."""
    forms: dict[str, list[Step]] = {}
    for content in history:
        for step in content.steps:
            own = forms[step.key] = forms.pop(step.key, [])
            if not own or own[-1] is not step:
                own.append(step)
    return forms


def identified(
    content: Study,
    history: Sequence[Study] = (),
    met: Sequence[Study] = (),
    answers: Mapping[str, str] | None = None,
) -> Study:
    """The study as the version that follows `history`. Raises AmbiguousEdit.

    `met` holds the versions that people have met, and `answers` the researcher's answers to
    earlier doubts, by step name.
    """
    forms, version = forms_by_key(history), len(history) + 1
    certain, likely = _match_steps(content.steps, history[-1].steps if history else [], forms)
    answered = forms_by_key(met)
    steps, doubts = [], []
    for step in content.steps:
        key = certain.get(step.name) or likely.get(step.name, "")
        earlier = _questionnaires(forms.get(key, ()))
        match, doubt = Match({}, {}), None
        if isinstance(step, QuestionnaireStep) and earlier:
            match = match_items(step, earlier)
            doubt = _doubt_about_items(step, _questionnaires(answered.get(key, ())), match)
        elif step.name in likely and key in answered:
            doubt = _doubt_about_task(step, forms[key][-1])
        answer = (answers or {}).get(step.name) if doubt else None
        if doubt and answer not in doubt.answers:
            doubts.append(doubt)
        if not key or answer == NEW:
            key = f"{step.name}_v{version}" if step.name in forms else step.name
            earlier, match = [], Match({}, {})
        if isinstance(step, QuestionnaireStep):
            found = match.kept | (match.reworded if answer in (None, REWORDED) else {})
            steps.append(with_item_ids(step, earlier, found, version).model_dump() | {"id": key})
        else:
            steps.append(step.model_dump() | {"id": key})
    if doubts:
        raise AmbiguousEdit(doubts)
    return content.revised(steps=steps)


def _questionnaires(forms: Sequence[Step]) -> list[QuestionnaireStep]:
    return [form for form in forms if isinstance(form, QuestionnaireStep) and not form.missing()]


def _match_steps(
    steps: Sequence[Step], before: Sequence[Step], forms: Mapping[str, list[Step]]
) -> tuple[dict[str, str], dict[str, str]]:
    """Keys by step name: those that are certain, and those that are only likely."""
    keys: dict[str, str] = {}
    ever = [own[-1] for own in reversed([*forms.values()])]

    def take(candidates: Sequence[Step], same: Callable[[Step, Step], object]) -> None:
        for new in steps:
            free = (old for old in candidates if old.task == new.task)
            free = (old for old in free if old.key not in keys.values())
            if new.name not in keys and (old := next((o for o in free if same(o, new)), None)):
                keys[new.name] = old.key

    # In a file, a step that was copied has its original's id, and another name.
    take(ever, lambda old, new: old.key == new.id and old.name == new.name)
    take(ever, lambda old, new: old.key == new.id)
    take(ever, lambda old, new: old.name == new.name)
    take(before, lambda old, new: _settings(old) == _settings(new))
    certain = dict(keys)
    take(before, _could_be)
    return certain, {name: key for name, key in keys.items() if name not in certain}


def _settings(step: Step) -> object:
    return step.model_dump(exclude={"name", "id", "only_for", *WORKED_OUT})


def _could_be(old: Step, new: Step) -> bool:
    if isinstance(old, QuestionnaireStep) and isinstance(new, QuestionnaireStep):
        return bool(match_items(new, [old]).kept)
    return True


def _doubt_about_task(step: Step, old: Step) -> Doubt:
    answers = {
        EDITED: "Yes. Earlier and later results share their columns.",
        NEW: f"No, it is a new step. The results of “{old.name}” keep columns of their own.",
    }
    question = f"Is “{step.name}” the step that was called “{old.name}”?"
    return Doubt(step.name, question, [f"Before: {old.describe()}", step.describe()], answers)


def _doubt_about_items(
    step: QuestionnaireStep, answered: Sequence[QuestionnaireStep], match: Match
) -> Doubt | None:
    before = {old.item_id(name): i for old in answered for name, i in old.layout.items.items()}
    reworded = {name: id for name, id in match.reworded.items() if id in before}
    old, found = answered[-1] if answered else step, match.kept | match.reworded
    seen = {old.item_id(name) for name in old.layout.items}
    # Added items cost earlier people a score only if they had it.
    added = [
        name for name in step.layout.points if old.layout.scales and found.get(name) not in seen
    ]
    if not (answered and (reworded or added)):
        return None
    changes = []
    for name, id in reworded.items():
        was, now = before[id], step.layout.items[name]
        if was.text == now.text:
            changes.append(f"“{' / '.join(was.options)}” is now “{' / '.join(now.options)}”.")
        else:
            changes.append(f"“{was.text}” is now “{now.text}”.")
    changes = [*dict.fromkeys(changes)]
    changes += [f"“{step.layout.items[name].text}” is new, or has other answers." for name in added]
    if len(changes) > _EXAMPLES + 1:
        changes[_EXAMPLES:] = [f"And {len(changes) - _EXAMPLES} more."]
    lacking = "Earlier people have no score wherever a new item adds to it."
    answers = {
        REWORDED: "The same items in other words, as in a translation. Earlier answers to them "
        f"count as before. {lacking if added else ''}".strip(),
        EDITED: f"The same questionnaire, with new items. {lacking}",
        NEW: "A new questionnaire. Earlier people keep their scores, in columns of their own.",
    }
    if not reworded:
        del answers[REWORDED]
    question = f"People have answered “{old.name}” already. What does it hold now?"
    return Doubt(step.name, question, changes, answers)
