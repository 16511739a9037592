"""A study's group results, with and without exclusions."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from fisherbeads.analysis import flow, sample, steps
from fisherbeads.analysis.data import StudyData
from fisherbeads.analysis.methods import methods
from fisherbeads.analysis.options import ReportOptions
from fisherbeads.document import associations, by_group
from fisherbeads.document.cohort import SPEARMAN, Cohort
from fisherbeads.document.records import Item, Report, Section, Sentence, View
from fisherbeads.modeling.parallel import Progress, part_of, silent


def build_report(data: StudyData, options: ReportOptions, progress: Progress = silent) -> Report:
    """Raises InputError if the options name a variable or a model that the study lacks."""
    data = replace(data, people=data.people.reset_index(drop=True))
    options.check_variables(data.people.columns)
    included, account = flow.follow(data, options, with_exclusions=True)
    everyone, full_account = flow.follow(data, options, with_exclusions=False)
    # Taken from everyone, so that a group has the same colour in both views.
    labels = sample.group_labels(everyone, options)

    results = _sections(data, options, included, labels, part_of(progress, 0, 0.5))
    if len(everyone) == len(included):
        full_results = results
    else:
        full_results = _sections(data, options, everyone, labels, part_of(progress, 0.5, 1))
    views = [
        _view("included", "Included people only", account, results),
        _view("everyone", "Everyone who finished", full_account, full_results),
    ]
    progress(1, "Analysed")
    return Report(title=data.title, views=views)


def editions(data: StudyData, options: ReportOptions, progress: Progress) -> Iterator[Report]:
    yield build_report(data, options, progress)


def _view(key: str, label: str, account: list[Item], results: list[Section]) -> View:
    people, *others = results
    opening = people.model_copy(update={"items": [*account, *people.items]})
    sections = [_prefixed(section, key) for section in (opening, *others)]
    return View(key=key, label=label, sections=sections)


def _sections(
    data: StudyData,
    options: ReportOptions,
    rows: pd.DataFrame,
    labels: pd.Series,
    progress: Progress,
) -> list[Section]:
    """The first is about the people."""
    models = [steps.tested_model(step, options) for step in data.steps]
    if rows.empty:
        nobody = Sentence(text="There is nobody to analyse.", notice=True)
        return [Section(title="People", items=[nobody])]
    cohort, notices = sample.make_cohort(rows, labels, options, dict(data.labels))
    if absent := sample.absent_levels(data.people, options):
        notices.append(f"Nobody’s {options.group or 'group'} is “{'” or “'.join(absent)}”.")
    people = [*(Sentence(text=text, notice=True) for text in notices), *_picked(cohort)]
    sections = [
        Section(title="People", items=people),
        Section(title="Methods", items=methods(data, options, cohort)),
    ]
    for number, (step, model) in enumerate(zip(data.steps, models, strict=True)):
        progress(number / len(data.steps), f"Analysing {step.name}")
        if parts := steps.sections(data, step, steps.gather(data, step, rows, cohort, model)):
            title = f"{step.title}: {step.name}" if step.repeatable else step.title
            section = Section(title=title, items=[], subsections=parts)
            sections.append(_prefixed(section, f"{number + 1}-{step.name.lower()}"))
    return sections


def _picked(cohort: Cohort) -> list[Item]:
    picked = cohort.traits_and_covariates
    what = "traits and covariates"
    return [
        *by_group.describe("sample", what.capitalize(), picked, cohort),
        *by_group.compare_means("sample-groups", what, picked, cohort),
        *associations.among("sample-correlations", what, picked, cohort, SPEARMAN, drawn=False),
    ]


def _prefixed(section: Section, prefix: str) -> Section:
    """A copy whose ids all start with the prefix."""
    items = [
        item
        if isinstance(item, Sentence)
        else item.model_copy(update={"id": f"{prefix}-{item.id}"})
        for item in section.items
    ]
    subsections = [_prefixed(subsection, prefix) for subsection in section.subsections]
    return Section(title=section.title, items=items, subsections=subsections)
