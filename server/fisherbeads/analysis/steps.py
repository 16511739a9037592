"""One step's part of a report: the analyses that every task gets, and its paper's own."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from fisherbeads.analysis import sample
from fisherbeads.analysis.data import StudyData
from fisherbeads.analysis.model_comparison import compare_models
from fisherbeads.analysis.options import ReportOptions
from fisherbeads.document import associations, by_group
from fisherbeads.document.cohort import Cohort, PaperAnalyses, TaskData, Variable
from fisherbeads.document.records import Item, Section, Sentence
from fisherbeads.errors import InputError
from fisherbeads.modeling.records import Model, Parameter
from fisherbeads.stats.testable import Values
from fisherbeads.tasks.contract.step import Step

# A long questionnaire has more scores than a figure can hold. Tables have them all.
MOST_DRAWN = 4
MOST_IN_MATRIX = 8
# Rank tests must see a tie in 1/6 + 2/6 and 3/6, and in two estimates at the same bound.
DECIMALS = 10


def paper_analyses(step: Step) -> PaperAnalyses:
    return getattr(step.module("group"), "ANALYSES", PaperAnalyses())


def tested_model(step: Step, options: ReportOptions) -> Model | None:
    models: dict[str, Model] = {model.name: model for model in step.models()}
    name = options.models.get(step.task) or step.default_model()
    if name is not None and name not in models:
        raise InputError(f"{step.title} has no model called {name!r}.")
    return models.get(name or "")


def gather(
    study: StudyData, step: Step, rows: pd.DataFrame, cohort: Cohort, model: Model | None
) -> TaskData:
    def of_cohort(table: pd.DataFrame) -> pd.DataFrame:
        person = cohort.sessions.get_indexer(table["session"])
        return table.assign(person=person)[person >= 0]

    measures = [
        Variable(
            # Several questionnaires can each have a "total".
            column if step.repeatable else name.replace("_", " ").capitalize(),
            _tidy(sample.numbers(rows[column])),
            meaning,
        )
        for name, meaning in step.measures().items()
        if (column := study.measures[step.name][name]) in rows
        and name not in step.categories()
        and sample.holds_numbers(rows[column])
        and rows[column].notna().any()
    ]
    trials = of_cohort(study.trials.get(step.task, pd.DataFrame({"session": []})))
    needed = ["session", "task", "model", "objective", "bic", "log_evidence"]
    needed += [parameter.name for parameter in model.parameters] if model else []
    fits = study.fits.reindex(columns=needed)
    fits = of_cohort(fits[fits["task"] == step.task])
    parameters = []
    if model:
        estimates = fits[fits["model"] == model.name].set_index("person").reindex(range(len(rows)))
        parameters = [_parameter(p, sample.numbers(estimates[p.name])) for p in model.parameters]
    return TaskData(cohort, trials, fits, measures, model, parameters)


def sections(study: StudyData, step: Step, data: TaskData) -> list[Section]:
    paper = paper_analyses(step)
    parts = {
        "Answers": paper.answers(data),
        "Measures": _measures(data, paper),
        "Model comparison": _models(step, data, paper),
        "Parameters": _parameters(data, paper),
        "Traits and covariates": _traits(study.measures[step.name].values(), data, paper),
    }
    return [Section(title=title, items=items) for title, items in parts.items() if items]


def _parameter(parameter: Parameter, values: Values) -> Variable:
    label, meaning = parameter.name, parameter.meaning
    if parameter.log_for_tests:
        meaning += " It is shown as its natural log, on which 1 becomes 0."
        label, values = f"log {label}", np.log(np.where(values > 0, values, np.nan))
    return Variable(f"{parameter.title} ({label})", _tidy(values), meaning)


def _tidy(values: Values) -> Values:
    return values.round(DECIMALS)


def _has_parameters(data: TaskData) -> bool:
    return any(not np.isnan(parameter.values).all() for parameter in data.parameters)


def _measures(data: TaskData, paper: PaperAnalyses) -> list[Item]:
    measures, cohort = data.measures, data.cohort
    graded = [measure for measure in measures if not measure.is_yes_or_no]
    title = "Measures" if len(graded) <= MOST_DRAWN else f"The first {MOST_DRAWN} measures"
    drawn = len(measures) <= MOST_IN_MATRIX
    return [
        *by_group.distributions("measures-figure", title, graded[:MOST_DRAWN], cohort),
        *by_group.describe("measures", "Measures", measures, cohort),
        *by_group.compare_means("measures-groups", "measures", measures, cohort),
        *associations.among(
            "measures-correlations", "measures", measures, cohort, paper.correlation, drawn
        ),
    ]


def _models(step: Step, data: TaskData, paper: PaperAnalyses) -> list[Item]:
    if len(step.models()) < 2:
        return []
    return [*compare_models(data, step.models()), *paper.models(data)]


def _parameters(data: TaskData, paper: PaperAnalyses) -> list[Item]:
    if data.model is None:
        return []
    if not _has_parameters(data):
        why = "Nobody has a fit of" if data.parameters else "There are no parameters to test in"
        return [Sentence(text=f"{why} {data.model.name}.", notice=True)]
    parameters, cohort, title = data.parameters, data.cohort, f"{data.model.name} parameters"
    opening = (
        f"Everyone’s parameters come from {data.model.name}, whichever model fits them best. The "
        "planning page shows how well this design recovers the parameters and the models."
    )
    return [
        Sentence(text=opening),
        *by_group.distributions("parameters-figure", title, parameters, cohort),
        *by_group.describe("parameters", title, parameters, cohort),
        *paper.parameters(data),
        *by_group.compare_ranks("parameters-groups", "parameters", parameters, cohort)[0],
        *associations.among(
            "parameters-correlations", "parameters", parameters, cohort, paper.correlation
        ),
    ]


def _traits(own: Collection[str], data: TaskData, paper: PaperAnalyses) -> list[Item]:
    cohort, method = data.cohort, paper.correlation
    # A score is not tested against itself or its own subscales.
    others = replace(
        cohort,
        traits=[trait for trait in cohort.traits if trait.label not in own],
        covariates=[covariate for covariate in cohort.covariates if covariate.label not in own],
    )
    items: list[Item] = []
    if _has_parameters(data):
        items += associations.against(
            "parameters-traits", "Parameters against traits", data.parameters, cohort, method
        ).items()
        for number, trait in enumerate(cohort.traits, 1):
            pairs = [(trait, parameter) for parameter in data.parameters]
            title = f"Parameters against {trait.label}"
            items += associations.scatter(f"trait-{number}-figure", title, pairs, cohort)
        items += paper.traits(data) if cohort.traits else []
        items += associations.within_groups(
            "parameters-covariates", "Parameters", data.parameters, cohort, method
        )
    items += associations.against(
        "measures-traits", "Measures against traits", data.measures, others, method
    ).items()
    return items + associations.within_groups(
        "measures-covariates", "Measures", data.measures, others, method
    )
