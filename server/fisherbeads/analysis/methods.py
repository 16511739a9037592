"""The methods paragraph, from the study's real settings and what was really picked."""

from collections import Counter

from fisherbeads import __version__
from fisherbeads.analysis import sample
from fisherbeads.analysis.data import StudyData
from fisherbeads.analysis.options import ReportOptions
from fisherbeads.analysis.steps import paper_analyses, tested_model
from fisherbeads.document.cohort import Cohort
from fisherbeads.document.records import Item, Sentence
from fisherbeads.tasks.contract.step import Step


def methods(data: StudyData, options: ReportOptions, cohort: Cohort) -> list[Item]:
    paragraphs, modelled = [], False
    for step in data.steps:
        sentences = [*_procedure(data, step, cohort), paper_analyses(step).methods]
        if model := tested_model(step, options):
            modelled = True
            sentences.append(f"Tests took the parameters of {model.name}, from {model.citation}.")
        paragraphs.append(sentences)

    analysis = [_sample(data, options, cohort)]
    if modelled:
        analysis.append(
            "Models were compared by random-effects Bayesian model selection (Stephan et al., "
            "2009) with protected exceedance probabilities (Rigoux et al., 2014)."
        )
    if cohort.groups:
        sizes = "; ".join(f"{g.label}, n = {g.members.sum():,}" for g in cohort.groups)
        means, ranks = (
            ("Welch’s t test", "the Mann-Whitney test, with Bayes factors (van Doorn et al., 2020)")
            if len(cohort.groups) == 2
            else ("ANOVA with Tukey’s HSD", "the Kruskal-Wallis test with Dunn’s test")
        )
        analysis.append(
            f"Groups were formed by {options.group} ({sizes}). Their measures were compared by "
            f"{means}{f', and their parameters by {ranks}' if modelled else ''}."
        )
    analysis += [
        "Tests were two-sided and used everyone who had the values concerned. P values were "
        "adjusted within each table by the Benjamini-Hochberg method, unless it says otherwise.",
        f"Data were analysed with Fisherbeads {__version__}.",
    ]
    return [Sentence(text=" ".join(filter(None, one))) for one in (*paragraphs, analysis)]


def _procedure(data: StudyData, step: Step, cohort: Cohort) -> list[str]:
    """The settings that these people met, which an edit may since have changed."""
    if data.met is None:
        return [step.describe()]
    met = [own for session in cohort.sessions for own in data.met[session] if own.same_as(step)]
    # Sessions share their version's settings, so each is described once.
    texts = {key: own.describe() for key, own in {id(own): own for own in met}.items()}
    counts = Counter(texts[id(own)] for own in met)
    if not counts:
        return [f"{step.title} ({step.name}): no settings are on record for these people."]
    if list(counts.values()) == [len(cohort.sessions)]:
        return list(counts)
    return [f"For {count:,} of the people: {text}" for text, count in counts.most_common()]


def _sample(data: StudyData, options: ReportOptions, cohort: Cohort) -> str:
    finished = sample.counted(data.people, with_exclusions=False)
    finished = finished[finished["wave"] == options.wave]
    out = finished[(finished["included"] != 1) & ~finished["session"].isin(cohort.sessions)]
    limits = [*map(str, options.subset), *["data in every wave"] * options.all_waves_only]
    absent = sample.absent_levels(data.people, options)
    levels = {level: label for level, label in options.levels.items() if level not in absent}
    merged = [
        f"“{level}” as {label}" for level, label in levels.items() if label not in ("", level)
    ]
    sentences = [f"Of {len(finished):,} who finished, {len(cohort.sessions):,} were analysed."]
    if len(out):
        sentences.append(f"The quality rules or a researcher excluded {len(out):,}.")
    if limits:
        sentences.append(f"The analysis was limited to people with {' and '.join(limits)}.")
    if dropped := [f"“{level}”" for level, label in levels.items() if not label]:
        sentences.append(f"People whose {options.group} was {' or '.join(dropped)} were left out.")
    if merged:
        sentences.append(f"Answers were grouped: {'; '.join(merged)}.")
    return " ".join(sentences)
