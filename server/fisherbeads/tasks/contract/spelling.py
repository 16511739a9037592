"""Tell a corrected spelling from other words."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from unicodedata import normalize

_MAX_CORRECTIONS = 3
_WORD = re.compile(r"\w+")
# A few letters that change the meaning.
_TELLING = re.compile(r"\d+|[<>]|\b(?:no|not|never|un|non)\b|n['’]t\b")
_NEGATING_PREFIXES = ("un", "in", "im", "ir", "il")
_FILLERS = {"", "a", "an", "the", "to", "of", "that"}


def is_correction(old: str, new: str) -> bool:
    """Whether two texts differ only in capitals, punctuation and a few typing errors."""
    old, new = (normalize("NFKC", text).casefold() for text in (old, new))
    if _TELLING.findall(old) != _TELLING.findall(new):
        return False
    before, after = _WORD.findall(old), _WORD.findall(new)
    if not (before and after):
        return old == new
    changes: list[tuple[str, str]] = []
    for kind, i, j, k, m in SequenceMatcher(None, before, after, False).get_opcodes():
        if kind != "equal" and j - i == m - k:
            changes += zip(before[i:j], after[k:m], strict=True)
        elif kind != "equal":
            changes.append(("".join(before[i:j]), "".join(after[k:m])))
    return len(changes) <= _MAX_CORRECTIONS and all(_is_typo(*change) for change in changes)


def _is_typo(old: str, new: str) -> bool:
    shorter, longer = sorted((old, new), key=len)
    if {old, new} <= _FILLERS:
        return True
    if any(longer == prefix + shorter for prefix in _NEGATING_PREFIXES):
        return False
    shared = sum(block.size for block in SequenceMatcher(None, old, new).get_matching_blocks())
    return shared >= 2 and len(old) + len(new) - 2 * shared <= 2


def same_options(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """For each old answer that is still there, its new place. Places count from 0."""
    if old == new:
        return {place: place for place in range(len(old))}
    found: dict[int, int] = {}
    for alike in (str.__eq__, is_correction):
        free = [place for place in range(len(new)) if place not in found.values()]
        for place in (place for place in range(len(old)) if place not in found):
            now = next((other for other in free if alike(old[place], new[other])), None)
            if now is not None:
                found[place] = now
                free.remove(now)
    return found
