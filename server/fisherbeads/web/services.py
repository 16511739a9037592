"""What the routes of one app share."""

from dataclasses import dataclass, field

from fastapi import Request

from fisherbeads.db.engine import Database
from fisherbeads.db.queue import Queues
from fisherbeads.settings import ServerSettings
from fisherbeads.web.rates import RateLimit
from fisherbeads.web.repeats import Repeats

LOGINS_PER_ADDRESS = 60


@dataclass(frozen=True)
class Services:
    settings: ServerSettings
    database: Database
    queues: Queues
    logins: RateLimit = field(default_factory=lambda: RateLimit(LOGINS_PER_ADDRESS))
    repeats: Repeats = field(default_factory=Repeats)


def services_of(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


def base_url(request: Request) -> str:
    return services_of(request).settings.public_url or str(request.base_url).rstrip("/")


def bearer_token(request: Request) -> str | None:
    """Empty, not None, for a script whose token is unset: it must get 401, not the login page."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" else None


def address_of(request: Request) -> str:
    """For rate limits only. It is never stored or logged."""
    return request.client.host if request.client else ""
