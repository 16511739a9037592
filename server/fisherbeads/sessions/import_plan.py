"""The study that files of trials would make, worked out before anything is stored."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd
from pydantic import ValidationError

from fisherbeads.api.trial_files.reader import TrialFiles, Visit, check_visits
from fisherbeads.api.trial_files.waves import number_visits, suggested_waves, visit_label
from fisherbeads.errors import InputError, OptionName, first_problem
from fisherbeads.files.people import holds_ids, interpret
from fisherbeads.files.variables import Value
from fisherbeads.people.upload_records import Summary
from fisherbeads.people.variables import EVERY_WAVE, Values
from fisherbeads.sessions.import_records import Constant, ImportChoices, WaveOfLabel
from fisherbeads.studies.definition import Study
from fisherbeads.studies.recruiting import Recruiting
from fisherbeads.tasks.contract.modelled import modelled
from fisherbeads.tasks.contract.step import Step

_USUALLY_KEPT = 30


@dataclass
class PlannedSession:
    participant: str
    wave: int
    attempt: int
    steps: dict[str, Visit] = field(default_factory=dict)


def size_of(visit: Visit) -> int:
    return len(next(iter(visit.trials.values())))


class ImportPlan:
    def __init__(self, files: TrialFiles, choices: ImportChoices) -> None:
        self._files, self._choices, visits = files, choices, files.visits
        self.notes: list[str] = []
        _, self._scorer = modelled(choices.task)
        self._check_ids()
        check_visits(self._scorer, visits)
        suggested = suggested_waves(visits)
        mapping = {label: choices.waves.get(label, wave) for label, wave in suggested.items()}
        self._numbers = number_visits(visits, mapping)
        self.waves = self._describe_waves(mapping)
        sessions: dict[tuple[str, int, int], PlannedSession] = {}
        for visit, numbers in zip(visits, self._numbers, strict=True):
            key = str(visit.identity["participant"]), *numbers
            own = sessions.setdefault(key, PlannedSession(*key))
            if own.steps.setdefault(self._step_name(visit), visit) is not visit:
                raise InputError(f"Two visits differ only in the spelling of a label ({visit}).")
        self.sessions = list(sessions.values())
        self.study = self._study()
        # By wave and participant. A column goes to every wave if nobody's visits differ in it.
        self.values: dict[int, dict[str, Values]] = defaultdict(lambda: defaultdict(dict))
        self.constants = list(self._constants())

    def _check_ids(self) -> None:
        spelled: dict[str, str] = {}
        for given in map(str, self._files.identities["participant"]):
            if (first := spelled.setdefault(given.casefold(), given)) != given:
                raise InputError(
                    f"The ids “{first}” and “{given}” differ only in letter case, so a study would "
                    "take them for one person. Spell them alike, or rename one."
                )

    def _describe_waves(self, mapping: dict[str, int]) -> list[WaveOfLabel]:
        visits = self._files.visits
        if not mapping and max(wave for wave, _ in self._numbers) > 1:
            self.notes.append(
                "The visits have too many labels for one mapping, so each person's are numbered "
                "in the order of their labels. A column called wave would say which is which."
            )
        if again := sum(attempt > 1 for _, attempt in self._numbers):
            self.notes.append(f"Further attempts within a wave: {again:,}. Only one will count.")
        pairs = {(visit_label(visit), visit.identity["participant"]) for visit in visits}
        people = Counter(label for label, _ in pairs)
        labelled = mapping.keys() - {""}
        return [
            WaveOfLabel(label, people[label], wave) for label, wave in mapping.items() if labelled
        ]

    def _step_name(self, visit: Visit) -> str:
        name = re.sub(r"\W+", "_", str(visit.identity.get("step", "")), flags=re.ASCII)
        return (name if name[:1].isalpha() else f"{self._choices.task}_{name}".rstrip("_"))[:40]

    def _study(self) -> Study:
        """Each step resembles the trials of the person with the most."""
        fullest = {
            self._step_name(visit): visit for visit in sorted(self._files.visits, key=size_of)
        }
        waves = max(wave for wave, _ in self._numbers)
        try:
            steps: list[Step] = [
                self._scorer.step_like(fullest[name].trials).model_copy(update={"name": name})
                for name in dict.fromkeys(map(self._step_name, self._files.visits))
            ]
            return Study(
                title=f"Imported: {self._choices.slug[:60]}",
                imported=True,
                steps=steps,
                recruiting=Recruiting(recruiter="personal", waves=waves),
            )
        except ValidationError as error:
            advice = " Pick one step's rows with ", OptionName("where"), "."
            raise InputError(first_problem(error), *advice) from None

    def _constants(self) -> Iterator[Constant]:
        ids = self._files.identities["participant"].astype(str)
        for name, by_visit in self._files.constants.items():
            cells = pd.Series(by_visit, name=name).reindex(ids.index, fill_value="")
            if holds_ids(cells, ids):
                continue
            try:
                kind, values, _ = interpret(cells, self._choices.kinds.get(name))
            except InputError:
                kind, values, _ = interpret(cells)
                self.notes.append(f"“{name}” cannot be numbers, because it holds words.")
            if (placed := self._placed(ids.tolist(), values.dropna().to_dict())) is None:
                continue
            counts = Counter(placed.values())
            # What is the same for all is a setting, and a wide table has hundreds of columns.
            usual = (
                kind != "text" and len(counts) > 1 and len(self._files.constants) <= _USUALLY_KEPT
            )
            if kept := self._choices.keep.get(name, usual):
                for (wave, participant), value in placed.items():
                    self.values[wave][participant][name] = value
            yield Constant(name, kind, kept, Summary.of(kind, counts))

    def _placed(
        self, ids: Sequence[str], by_visit: dict[int, Value]
    ) -> dict[tuple[int, str], Value] | None:
        """By wave and participant. None if the values differ within a wave."""
        for waves in ([EVERY_WAVE] * len(ids), [wave for wave, _ in self._numbers]):
            placed = {(waves[at], ids[at]): value for at, value in by_visit.items()}
            if all(placed[waves[at], ids[at]] == value for at, value in by_visit.items()):
                return placed
        return None
