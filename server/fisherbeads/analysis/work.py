"""The results for one set of people, which grow as the work is done."""

from collections.abc import Iterator

import pandas as pd

from fisherbeads.analysis import questions, sample, steps
from fisherbeads.analysis.answers import Answer, GroupModel, Prediction, Refusal
from fisherbeads.analysis.data import StudyData, meeting
from fisherbeads.analysis.options import ReportOptions
from fisherbeads.analysis.questions import Question
from fisherbeads.document import associations, by_group
from fisherbeads.document.cohort import SPEARMAN, Cohort
from fisherbeads.document.records import Item
from fisherbeads.modeling.parallel import Progress, part_of

# The share of the progress that goes before the group model.
_TESTS = 0.15


class Analysis:
    """`cohort` is None until the work has begun, and stays so if there is nobody to analyse."""

    def __init__(
        self,
        data: StudyData,
        options: ReportOptions,
        rows: pd.DataFrame,
        labels: pd.Series,
        with_exclusions: bool,
    ) -> None:
        self.data, self.options, self.rows, self.labels = data, options, rows, labels
        self.with_exclusions = with_exclusions
        self.cohort: Cohort | None = None
        self.notices: list[str] = []
        self.people: list[Item] = []
        self.steps: list[steps.StepResults] = []
        self.questions: list[Question] = []
        self.answers: dict[Question, Answer | Refusal] = {}
        self.predictions: dict[str, Prediction | Refusal] = {}

    def work(self, model: GroupModel, progress: Progress) -> Iterator[None]:
        """Pauses whenever there is more to show."""
        if self.rows.empty:
            return
        self._test(part_of(progress, 0, _TESTS))
        yield
        fitting, count = part_of(progress, _TESTS, 1), len(self.questions)
        for number in range(count):
            question = self.questions[number] = model.narrowed(self.questions[number])
            stage = _doing(fitting, number, count, f"Fitting the group model: {question.title}")
            self.answers[question] = model.answer(question, stage)
            yield

    def predict(self, model: GroupModel, progress: Progress) -> None:
        """Compare each step's models on held-out answers."""
        for number, results in enumerate(self.steps):
            step = results.step
            models = [own for own in step.models() if own.name in results.comparison.compared]
            for question in self.asked_of(step.key, "groups"):
                if len(models) > 1 and isinstance(self.answers[question], Answer):
                    doing = f"Predicting held-out answers: {question.title}"
                    stage = _doing(progress, number, len(self.steps), doing)
                    self.predictions[step.key] = model.predict(question, models, stage)

    def asked_of(self, key: str, *kinds: str) -> list[Question]:
        return [q for q in self.questions if q.steps[0].key == key and q.kind in kinds]

    def _test(self, progress: Progress) -> None:
        data, options = self.data, self.options
        self.cohort, self.notices = self._cohort(self.rows)
        if absent := sample.absent_levels(data.people, options):
            self.notices.append(
                f"Nobody’s {options.group or 'group'} is “{'” or “'.join(absent)}”."
            )
        self.people = _picked(self.cohort)
        counted = sample.counted(data.people, self.with_exclusions)
        for number, step in enumerate(data.steps):
            progress(number / len(data.steps), f"Analysing {step.name}")
            if (rows := meeting(step, self.rows)).empty:
                continue
            cohort = self.cohort if len(rows) == len(self.rows) else self._cohort(rows)[0]
            results = steps.analyse(data, step, rows, cohort, options)
            self.steps.append(results)
            self.questions += questions.of_step(step, results.data, rows, counted, options)
        every = [(results.step, results.data) for results in self.steps]
        self.questions += questions.across_steps(every, self.cohort, self.rows, options)

    def _cohort(self, rows: pd.DataFrame) -> tuple[Cohort, list[str]]:
        return sample.make_cohort(rows, self.labels, self.options, dict(self.data.labels))


def _doing(progress: Progress, number: int, count: int, doing: str) -> Progress:
    progress(number / count, doing)
    return lambda share, _: progress((number + share) / count, doing)


def _picked(cohort: Cohort) -> list[Item]:
    picked = cohort.traits_and_covariates
    what = "traits and covariates"
    return [
        *by_group.describe("sample", what.capitalize(), picked, cohort),
        *by_group.compare_means("sample-groups", what, picked, cohort),
        *associations.among("sample-correlations", what, picked, cohort, SPEARMAN, drawn=False),
    ]
