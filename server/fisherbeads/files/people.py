"""A table of people: their groups, scores and covariates."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from fisherbeads.errors import InputError, OptionName
from fisherbeads.files.cells import is_absent, label_key, numbers
from fisherbeads.files.csv_text import unguarded
from fisherbeads.files.missing_codes import MISSING_CODES
from fisherbeads.files.sources import OneSource, tables_of
from fisherbeads.files.tables import column_key, whole_table
from fisherbeads.files.variables import Kind

MAX_PEOPLE, MAX_COLUMNS = 50_000, 1_000
ID_NAMES = (
    *("Participant id", "PROLIFIC_PID", "Prolific id", "participant", "pseudonym"),
    *("id", "subject", "subject id", "record_id"),
)
VISIT_NAMES = ("session", "wave", "attempt")
# What REDCap adds to tell a person's rows apart.
_REDCAP = re.compile(r"(redcap)?(eventname|repeatinstrument|repeatinstance)")
_TELLING_ID = 5
_MAX_LEVELS, _MAX_LABEL = 12, 60
_DATE = r"(?i)\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d{4}[-/.]\d\d?[-/.]\d|[a-z]{3,}.*\b(?:19|20)\d\d\b"
_DATE_NAME = re.compile(r"(?<![a-z])(date|birthdate|dob|born)(?![a-z])", re.IGNORECASE)
_PROLIFIC_ID = re.compile(r"[0-9a-f]{24}", re.IGNORECASE)
# A diagnosis in ICD or DSM, such as V71.09 or F20.
_CODE = r"[A-Z]\d\d(?:\.\w{1,4})?"


@dataclass(frozen=True)
class People:
    """`keys` has a row's `participant`, and what tells that person's rows apart. `values` has its
    variables: numbers as floats, the others as text, and NaN where missing.
    """

    id_column: str
    keys: pd.DataFrame
    values: pd.DataFrame
    kinds: dict[str, Kind]
    notes: list[str]
    # By column, why it is not numbers though most of its cells are.
    not_numbers: dict[str, str]

    def beside(self, identities: pd.DataFrame) -> pd.DataFrame:
        """The variables for each row of `identities`, with its index. Ids match in any case."""
        shared = list(self.keys.columns)
        own, theirs = (_comparable(table[shared]) for table in (self.keys, identities))
        return self.values.set_axis(own).reindex(theirs).set_axis(identities.index)


def read_people(
    source: OneSource,
    *,
    keys: Iterable[str] = (),
    id_column: str = "",
    sheet: str = "",
    encoding: str = "utf-8",
    kinds: Mapping[str, Kind] | None = None,
) -> People:
    """Read a file or a data frame. Those of `keys` that name a visit can tell rows apart."""
    table = read_cells(source, [id_column] if id_column else ID_NAMES, sheet, encoding)
    return people_of(
        table, id_column or ("participant" if "participant" in table else ""), kinds or {}, keys
    )


def read_cells(source: OneSource, hint: Collection[str], sheet: str, encoding: str) -> pd.DataFrame:
    first, *others = tables_of(source)
    if others:
        raise InputError("Give one table of people, not a folder.")
    table = whole_table(first.chunks(hint, sheet, encoding), number_repeats=True)
    if len(table) > MAX_PEOPLE or len(table.columns) > MAX_COLUMNS:
        raise InputError(f"A table can have {MAX_PEOPLE:,} rows and {MAX_COLUMNS:,} columns.")
    return table


def find_ids(table: pd.DataFrame, id_column: str) -> str:
    if id_column in table:
        return id_column
    by_key = {column_key(name): str(name) for name in reversed(table.columns)}
    for key in map(column_key, [id_column] if id_column else ID_NAMES):
        if key in by_key:
            return by_key[key]
    raise InputError(
        "Say which column holds the ids, with ",
        OptionName("id_column"),
        f". The table has: {', '.join(table.columns)[:500]}.",
    )


def event_column(table: pd.DataFrame) -> str | None:
    """REDCap's, in an export of raw values or of labels."""
    events = (name for name in table if column_key(name) in ("redcapeventname", "eventname"))
    return next(events, None)


def people_of(
    table: pd.DataFrame, id_column: str, kinds: Mapping[str, Kind], keys: Iterable[str] = ()
) -> People:
    """From cells as text. `kinds` overrides what columns look like."""
    found, notes = find_ids(table, id_column), []
    if (unnamed := table.index[table[found] == ""]).size:
        notes.append(
            f"{unnamed.size} rows have no id, and are left out. The first is row {unnamed[0]}."
        )
    table = table[table[found] != ""]
    by_key = {column_key(name): name for name in table.columns.drop(found)}
    visit = {name: by_key[name] for name in keys if name in VISIT_NAMES and name in by_key}
    whose = pd.DataFrame({name: table[own] for name, own in visit.items()}, table.index)
    whose.insert(0, "participant", table[found].map(unguarded))
    bookkeeping = [name for name in table.columns if _REDCAP.fullmatch(column_key(name))]
    cells = table.drop(columns=[found, *visit.values(), *bookkeeping])
    whose, cells = _one_row_each(whose, cells, bool(bookkeeping), notes)
    found_kinds: dict[str, Kind] = {}
    values, not_numbers = {}, {}
    for name in cells:
        if holds_ids(cells[name], whose["participant"]):
            notes.append(f"“{name}” holds ids, and is left out.")
            continue
        found_kinds[name], values[name], doubt = interpret(cells[name], kinds.get(name))
        if doubt:
            not_numbers[name] = doubt
            notes.append(f"{doubt} Most other cells are, but that column is read as words.")
        if found_kinds[name] == "number" and (codes := MISSING_CODES.intersection(values[name])):
            notes.append(
                f"“{name}” holds {min(codes):g}, which would count as a score. If it stands for a "
                "missing value, empty those cells."
            )
    return People(found, whose, pd.DataFrame(values, cells.index), found_kinds, notes, not_numbers)


def _comparable(keys: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(keys.map(label_key))


def _one_row_each(
    whose: pd.DataFrame, cells: pd.DataFrame, by_event: bool, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Join a person's rows. Only rows for events may disagree, and that column is left out."""
    person = _comparable(whose).factorize()[0] if len(whose) else []
    repeated = pd.Series(person, whose.index).duplicated()
    if not repeated.any():
        return whose, cells
    given = cells.mask(cells.map(is_absent))
    firsts = given.groupby(person).transform("first")
    clashes = given.notna() & (given.map(label_key) != firsts.map(label_key))
    for name in (disputed := cells.columns[clashes.any()]):
        row = clashes[name].idxmax()
        problem = (
            f"Row {row}: the id “{whose['participant'][row]}” comes twice, with different values "
            f"under “{name}”."
        )
        if not by_event:
            raise InputError(f"{problem} Keep one row, or give each wave a table of its own.")
        notes.append(f"{problem} That column is left out: read one event at a time for it.")
    return whose[~repeated], firsts[~repeated].drop(columns=disputed).fillna("")


def holds_ids(cells: pd.Series, ids: pd.Series) -> bool:
    """Also inside other text, such as an e-mail address. A short id would turn up by chance."""
    pairs = zip(ids.tolist(), cells.tolist(), strict=True)
    within = (
        _TELLING_ID <= len(own) <= len(cell) and own.casefold() in cell.casefold()
        for own, cell in pairs
    )
    same = len(ids) > 0 and cells.tolist() == ids.tolist()
    return same or any(map(_PROLIFIC_ID.search, cells.unique())) or any(within)


def interpret(cells: pd.Series, kind: Kind | None = None) -> tuple[Kind, pd.Series, str]:
    """A column's kind and values, and why it is not numbers if most of its cells are."""
    counts = cells.value_counts(sort=False)
    counts = counts[[not is_absent(cell) for cell in counts.index]].astype(int)
    texts = counts.index.astype(str)

    def share(pattern: str) -> float:
        return float(counts[texts.str.contains(pattern)].sum() / max(counts.sum(), 1))

    # Under a date's name any digits are a date, but “Born in the UK” may hold yes and no.
    if not kind and (share(_DATE) > 0.5 or (_DATE_NAME.search(str(cells.name)) and share(r"\d"))):
        kind = "text"
    if not kind and set(texts.str.casefold()) == {"none"}:
        kind = "group"
    doubt = ""
    if kind in (None, "number"):
        try:
            return "number", numbers(cells), ""
        except InputError as error:
            if kind:
                raise InputError(*error.args, " So that column cannot be numbers.") from None
            if share(r"^[\d.,-]+$") > 0.5 and share(rf"^(?:[\d.]+|{_CODE})$") < 1:
                doubt = str(error)
    few = texts.str.casefold().nunique() <= _MAX_LEVELS and all(len(t) <= _MAX_LABEL for t in texts)
    kind = kind or ("group" if few else "text")
    # Control and control are one group, under the spelling that comes first.
    first = {text.casefold(): text for text in reversed(texts)}
    spelled = {
        text: unguarded(text if kind == "text" else first[text.casefold()]) for text in texts
    }
    return kind, cells.map(spelled), doubt
