"""What a table of people holds, for code that must not load pandas."""

from typing import Literal

Kind = Literal["number", "group", "text"]
Value = float | str | None
