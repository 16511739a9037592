"""The results page: what to compare, and the report."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote, unquote

from fastapi import APIRouter, Response
from pydantic import ValidationError
from sqlalchemy import select
from starlette.datastructures import QueryParams

from fisherbeads import catalog
from fisherbeads.analysis.options import ReportOptions, level_name
from fisherbeads.db.tables import SessionRow
from fisherbeads.errors import InputError, first_problem
from fisherbeads.export.columns import Variable, variables_of
from fisherbeads.export.report_options import default_options
from fisherbeads.people.variables import values_by_name
from fisherbeads.web.dashboard.access import Member, StudyVisit, set_cookie
from fisherbeads.web.dashboard.results.reports import report_context

router = APIRouter()

_CHOICES_COOKIE = "fisherbeads_choices"
_YEAR_S = 365 * 24 * 3600


@router.get("/results")
def results(visit: Member) -> Response:
    query = visit.request.query_params
    remembered = unquote(visit.request.cookies.get(_CHOICES_COOKIE, ""))
    if remembered and not {"picked", "all"} & query.keys():
        # Choices that no longer fit the study give way to the defaults.
        with suppress(InputError):
            return _page(visit, QueryParams(remembered))
    response = _page(visit, query)
    if "picked" in query:
        choices, path = quote(str(query)), visit.request.url.path
        set_cookie(visit.request, response, _CHOICES_COOKIE, choices, _YEAR_S, path)
    return response


def _page(visit: StudyVisit, query: QueryParams) -> Response:
    everything = "all" in query
    with visit.database.read() as db:
        variables = variables_of(catalog.all_parts(db, visit.study), visit.study.variables)
        options = _picked(query, variables) if "picked" in query else default_options(variables)
        group = next((variable for variable in variables if variable.column == options.group), None)
        levels = list(group.levels) if group else []
        if group and group.step is None:
            levels = sorted(map(level_name, values_by_name(db, visit.study.id)[group.name]))
        finished = catalog.counted_sessions(visit.study, everything).where(SessionRow.chosen)
        anyone = db.scalar(select(finished.exists()))
    context: dict[str, Any] = {"job": None}
    if anyone:
        request = {"options": options.model_dump(), "everything": everything}
        context = report_context(visit, "report", request, follows_data=True)
    context |= {
        "options": options,
        "variables": variables,
        "levels": levels,
        "everything": everything,
    }
    return visit.page("results", **context)


def _picked(query: QueryParams, variables: Sequence[Variable]) -> ReportOptions:
    # Labels belong to the group that the form was showing, not to one that was just chosen.
    same_group = query.get("labelled") == query.get("group")
    labels = dict(zip(query.getlist("level"), map(str.strip, query.getlist("label")), strict=False))
    spelling = {label.casefold(): label for label in reversed(labels.values())}
    labels = {level: spelling[label.casefold()] for level, label in labels.items()}
    renamed = same_group and any(level != label for level, label in labels.items())
    conditions = zip(*map(query.getlist, ("variable", "comparison", "value")), strict=False)
    try:
        options = ReportOptions.model_validate(
            {
                "group": query.get("group") or None,
                "levels": labels if renamed else {},
                "traits": query.getlist("traits"),
                "covariates": query.getlist("covariates"),
                "wave": query.get("wave", 1),
                "all_waves_only": "all_waves_only" in query,
                "subset": [
                    {"variable": variable, "comparison": comparison, "value": value.strip()}
                    for variable, comparison, value in conditions
                    if variable
                ],
                "models": {
                    name.removeprefix("model."): model
                    for name, model in sorted(query.items())
                    if name.startswith("model.") and model
                },
            }
        )
    except ValidationError as error:
        raise InputError(first_problem(error)) from error
    options.check_variables([variable.column for variable in variables])
    return options
