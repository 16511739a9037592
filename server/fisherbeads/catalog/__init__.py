"""Stored studies and their versions."""

from fisherbeads.catalog.counts import counted_kinds, counted_sessions
from fisherbeads.catalog.editing import add_study, delete_study, edit_study, set_state
from fisherbeads.catalog.studies import SLUG, find_study, lock_study, require_study
from fisherbeads.catalog.versions import all_parts, begun_with, current, definition, known_steps

__all__ = [
    "SLUG",
    "add_study",
    "all_parts",
    "begun_with",
    "counted_kinds",
    "counted_sessions",
    "current",
    "definition",
    "delete_study",
    "edit_study",
    "find_study",
    "known_steps",
    "lock_study",
    "require_study",
    "set_state",
]
