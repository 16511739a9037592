"""Find a questionnaire's items again after an edit, so that each keeps its id."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from fisherbeads.tasks.contract.spelling import is_correction, same_options
from fisherbeads.tasks.questionnaire.item import Item
from fisherbeads.tasks.questionnaire.step import QuestionnaireStep

# Beyond this, looking for a correction among all pairs of items would take seconds.
_MAX_PAIRS = 10_000


@dataclass(frozen=True)
class Match:
    kept: dict[str, str]  # ids by item name
    reworded: dict[str, str]  # the same name in other words, which only the researcher can judge


def match_items(step: QuestionnaireStep, earlier: Sequence[QuestionnaireStep]) -> Match:
    """`earlier` holds the step's earlier forms, oldest first."""
    kept: dict[str, str] = {}
    new = dict(step.layout.items)

    def take(form: QuestionnaireStep, same: Callable[[Item, Item], bool], anywhere: bool) -> None:
        taken = set(kept.values())
        old = {name: i for name, i in form.layout.items.items() if form.item_id(name) not in taken}
        for name, item in list(new.items()):
            candidates = list(old) if anywhere else [name] if name in old else []
            for other in candidates:
                # Ratings share their words, so a follow-up goes with the item that it follows.
                parent = old[other].follows
                moved = item.follows and parent and kept.get(item.follows) != form.item_id(parent)
                if not moved and same(old[other], item):
                    kept[name] = form.item_id(other)
                    del new[name], old[other]
                    break

    last = earlier[-1]
    take(last, _unchanged, anywhere=False)
    take(last, _unchanged, anywhere=True)
    for form in reversed(earlier[:-1]):  # an item that comes back, as from a restored version
        if new:
            take(form, _unchanged, anywhere=True)
    take(last, _corrected, anywhere=False)
    take(last, _corrected, anywhere=len(new) * len(last.layout.items) <= _MAX_PAIRS)
    certain = dict(kept)
    take(last, _comparable, anywhere=False)
    return Match(certain, {name: id for name, id in kept.items() if name not in certain})


def _comparable(old: Item, new: Item) -> bool:
    """Points from scales of different lengths cannot be added up alike."""
    return old.kind == new.kind and (old.kind == "choice" or len(old.options) == len(new.options))


def _same_answers(old: Item, new: Item) -> bool:
    if not _comparable(old, new):
        return False
    found = len(same_options(old.options, new.options))
    return found > 0 if old.kind == "choice" else found == len(old.options)


def _unchanged(old: Item, new: Item) -> bool:
    return old.text == new.text and _same_answers(old, new)


def _corrected(old: Item, new: Item) -> bool:
    return is_correction(old.text, new.text) and _same_answers(old, new)


def with_item_ids(
    step: QuestionnaireStep,
    earlier: Sequence[QuestionnaireStep],
    found: Mapping[str, str],
    version: int,
) -> QuestionnaireStep:
    """The step with the ids that were `found`, and with unused ones for its other items."""
    used = {form.item_id(name) for form in earlier for name in form.layout.items}
    ids = {
        name: found.get(name) or (f"{name}_v{version}" if name in used else name)
        for name in step.layout.items
    }
    checks: dict[str, Item] = {}
    for form in earlier:
        checks |= {form.item_id(name): item for name, item in form.layout.items.items()}
    dropped = {id: item for id, item in checks.items() if item.passing and id not in ids.values()}
    own = {name: id for name, id in ids.items() if id != name}
    return step.model_copy(update={"item_ids": own, "dropped_checks": dropped})
