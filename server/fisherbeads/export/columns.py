"""The columns of the participants table."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from fisherbeads.tasks.contract.step import Step
from fisherbeads.tasks.uninstalled import tested_parameters

IDENTITY = {
    "participant": "The person's pseudonym, the same in every wave",
    "session": "This visit's code",
    "wave": "1 for baseline, 2 for the first follow-up, and so on",
    "attempt": "1, unless a researcher granted another attempt",
}
SESSION = IDENTITY | {
    "condition": "The condition that the person was assigned at consent, if the study has any",
    "kind": "real, preview or simulated",
    "status": "completed if they finished; otherwise where or how the session ended",
    "chosen": "1 for the one attempt that counts for this person and wave",
    "included": "1 if the session counts in analyses",
    "exclusion": "Why it does not",
    "decision_reason": "The reason that a researcher gave for including or excluding it",
    "flags": "The quality flags that were raised",
    "failed_attention_checks": "How many attention checks were failed",
    "study_version": "The version of the study that the person was shown",
    "step_order": "The steps in the order met",
    "device": "desktop, tablet or phone, as last seen",
    "started_at": "Arrival (UTC)",
    "ended_at": "End (UTC)",
    "minutes": "From consent to the end",
}
STEP = {"step": "The step's short name, as it is now"}
PRIVATE = frozenset({"decision_reason", "started_at", "ended_at"})


@dataclass(frozen=True)
class Variable:
    """A measure or an uploaded column."""

    column: str
    meaning: str
    kind: str  # number, group or text
    step: str | None  # None if it was uploaded
    name: str
    levels: Sequence[str] = ()


def latest_forms(parts: Iterable[Step]) -> dict[str, Step]:
    """By key, the last of `catalog.all_parts`. A renamed step keeps one set of columns."""
    return {part.key: part for part in parts}


def variables_of(parts: Sequence[Step], uploaded: Mapping[str, str]) -> list[Variable]:
    taken = {name.casefold() for name in (*SESSION, *model_columns(parts))}

    def unused(column: str) -> str:
        while column.casefold() in taken:
            column += "_2"
        taken.add(column.casefold())
        return column

    latest = latest_forms(parts)
    measured = {
        (latest[step.key].name, name): (meaning, step.categories().get(name, ()))
        for step in parts
        for name, meaning in step.measures().items()
    }
    return [
        Variable(
            unused(f"{step}_{name}"), meaning, "group" if levels else "number", step, name, levels
        )
        for (step, name), (meaning, levels) in measured.items()
    ] + [Variable(unused(name), name, kind, None, name) for name, kind in uploaded.items()]


def model_prefixes(parts: Iterable[Step]) -> dict[str, tuple[str, str]]:
    """By key, how a modelled step's columns begin: for its best model, and for its parameters.

    The step is named in them only where a study holds its task more than once.
    """
    steps = [step for step in latest_forms(parts).values() if step.default_model()]
    times = Counter(step.task for step in steps)
    return {
        step.key: (f"{step.name}_",) * 2 if times[step.task] > 1 else (f"{step.task}_", "")
        for step in steps
    }


def model_columns(parts: Sequence[Step]) -> dict[str, str]:
    """Each modelled step's best model, and the parameters of the model that group tests take."""
    columns, latest = {}, latest_forms(parts)
    for key, (best, own) in model_prefixes(parts).items():
        step = latest[key]
        columns[f"{best}best_model"] = f"{step.title}: the model with the most evidence"
        for name, meaning in tested_parameters(step).items():
            columns[f"{own}{step.default_model()}_{name}"] = meaning
    return columns
