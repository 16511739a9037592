"""Stored studies and their versions."""

from fisherbeads.catalog.studies import (
    SLUG,
    add_study,
    all_parts,
    begun_with,
    counted_kinds,
    counted_sessions,
    current,
    definition,
    delete_study,
    edit_study,
    find_study,
    lock_study,
    require_study,
    set_state,
)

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
    "lock_study",
    "require_study",
    "set_state",
]
