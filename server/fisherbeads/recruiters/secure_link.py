"""Prolific's secure links: a signed token that vouches for the link's ids."""

from urllib.parse import urlsplit

import jwt

from fisherbeads.sessions.links import Arrival

ISSUER = "https://www.prolific.com"
_CLOCK_SLACK_S = 30


class KeysUnavailable(Exception):
    """Prolific's keys could not be fetched, so the link may well be good."""


class SecureLinks:
    def __init__(self, prolific_url: str) -> None:
        self._keys = jwt.PyJWKClient(f"{prolific_url}/.well-known/study/jwks.json", timeout=5)

    def vouches_for(self, token: str, arrival: Arrival, study_url: str) -> bool:
        try:
            claims = jwt.decode(
                token,
                self._keys.get_signing_key_from_jwt(token),
                algorithms=["RS256"],
                issuer=ISSUER,
                leeway=_CLOCK_SLACK_S,
                # The audience carries a query, and only its origin and path are compared.
                options={"verify_aud": False, "require": ["exp", "aud", "sub"]},
            )
        except jwt.PyJWKClientConnectionError as error:
            raise KeysUnavailable from error
        except jwt.PyJWTError:
            return False
        audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
        return (
            any(_place(audience) == _place(study_url) for audience in audiences)
            and claims["sub"] == arrival.submission_id
            and arrival.participant_id in claims.get("prolific", {}).values()
        )


def _place(url: str) -> tuple[str, str, str]:
    parts = urlsplit(url.lower())
    return parts.scheme, parts.netloc, parts.path.rstrip("/")
