"""What holds for every request: a limit on its size, and the security headers of its reply."""

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fisherbeads.web.static_files import BOOT_SCRIPT_HASH

MAX_BODY = 1_000_000
# Only a logged-in researcher's body is read at all under /dashboard.
MAX_UPLOAD = 100_000_000

_POLICY = (
    f"default-src 'none'; script-src 'self' 'sha256-{BOOT_SCRIPT_HASH}'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


class Guards:
    """Plain ASGI, since Starlette's middleware base class would double the cost of a save."""

    def __init__(self, app: ASGIApp, https: bool) -> None:
        self.app = app
        headers = _HEADERS | ({"strict-transport-security": "max-age=31536000"} if https else {})
        self._headers = [(name.encode(), value.encode()) for name, value in headers.items()]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        limit = MAX_UPLOAD if scope["path"].startswith("/dashboard") else MAX_BODY
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, f"That is too large. The limit is {limit // 10**6} MB.")
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = dict(message["headers"])
                message["headers"] += [pair for pair in self._headers if pair[0] not in own]
            await send(message)

        await self.app(scope, receive_within_limit, send_with_headers)
