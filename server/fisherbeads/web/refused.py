"""Show the page that a refused form came from again, with the reason and what was typed."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from fastapi import Request, Response
from starlette.datastructures import FormData
from starlette.types import Message, Receive, Scope, Send

PAGE_FIELD = "from_page"
_PAGE = re.compile(r"/dashboard(?:[/?][!-~]{0,8000})?")
_CONNECTION = ("type", "asgi", "http_version", "scheme", "root_path", "client", "server")


@dataclass(frozen=True)
class Refused:
    problem: str
    action: str  # the address that the form was sent to
    typed: list[tuple[str, str]]


def page_of(form: FormData) -> str:
    """The address of the dashboard page that held the form, or "" if it names none."""
    page = form.get(PAGE_FIELD)
    return page if isinstance(page, str) and _PAGE.fullmatch(page) else ""


def refused_form(request: Request) -> Refused | None:
    """What was refused, if this request is there to show that."""
    return request.scope.get("refused")


class PageAgain(Response):
    """Has the app draw that page as usual, for the same login. `Visit.page` adds the reason."""

    def __init__(self, request: Request, form: FormData, problem: str) -> None:
        super().__init__()
        self._page = page_of(form)
        typed = [
            (name, value)
            for name, value in form.multi_items()
            if isinstance(value, str) and name not in ("old", "password")
        ]
        self._refused = Refused(problem, request.url.path, typed)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def no_body() -> Message:
            return {"type": "http.request", "body": b""}

        path, _, query = self._page.partition("?")
        asked = {name: scope[name] for name in _CONNECTION if name in scope} | {
            "method": "GET",
            "path": unquote(path),
            "query_string": query.encode(),
            "headers": scope["headers"],
            "refused": self._refused,
        }
        await scope["app"](asked, no_body, send)
