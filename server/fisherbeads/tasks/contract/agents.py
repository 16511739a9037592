"""Signs that software, and not a person, gave the answers. They only ask for a look.

The browser counts them (`static/participant/pointer.js`). It counts no key, touch or screen
reader's click, so nobody is flagged for answering in those ways.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Annotated

from pydantic import BaseModel, Field

from fisherbeads.tasks.contract.answers import Row
from fisherbeads.tasks.contract.assessment import Flag

FEWEST_CLICKS = 8
MAX_SHARE = 0.8

Count = Annotated[int, Field(ge=0, le=10**9)]


class InputCounts(BaseModel):
    """What a browser counted since the answer before. It is stored in the answer, as `counts`."""

    # Clicks for which the mouse had to travel, and clicks that a script made.
    clicks: Count = 0
    unmoved_clicks: Count = 0
    # Those of the mouse that were on a button or field, and so had a centre to hit.
    control_clicks: Count = 0
    centred_clicks: Count = 0
    pastes: Count = 0


def input_flags(answers: Iterable[Row]) -> Iterator[Flag]:
    """From all the stored answers of a session."""
    total: Counter[str] = Counter()
    for answer in answers:
        total.update(answer.get("counts", {}))
    for flag, found, among, sign in (
        ("no_pointer_movement", "unmoved_clicks", "clicks", "had no pointer movement before them"),
        ("exact_centre", "centred_clicks", "control_clicks", "hit their target's exact centre"),
    ):
        if total[among] >= FEWEST_CLICKS and total[found] > MAX_SHARE * total[among]:
            detail = f"{total[found]} of {total[among]} clicks {sign}, as software's do."
            yield Flag(flag, "review", min(1, total[found] / total[among]), MAX_SHARE, detail)
    if pastes := total["pastes"]:
        detail = f"Text was pasted into an answer {pastes} time{'s' * (pastes > 1)}."
        yield Flag("pasted_text", "review", pastes, 1, detail)
