"""Prolific's secure links: a signed token that vouches for the link's ids."""

from typing import Any
from urllib.parse import parse_qsl, urlsplit

import jwt

from fisherbeads.sessions.links import Arrival, parameter_names
from fisherbeads.studies.recruiting import Recruiting

ISSUER = "https://www.prolific.com"
_CLOCK_SLACK_S = 30


class KeysUnavailable(Exception):
    """Prolific's keys could not be fetched, so the link may well be good."""


class SecureLinks:
    def __init__(self, prolific_url: str) -> None:
        self._keys = jwt.PyJWKClient(f"{prolific_url}/.well-known/study/jwks.json", timeout=5)

    def vouches_for(
        self, token: str, arrival: Arrival, study_url: str, recruiting: Recruiting
    ) -> bool:
        try:
            claims = jwt.decode(
                token,
                self._keys.get_signing_key_from_jwt(token),
                algorithms=["RS256"],
                issuer=ISSUER,
                leeway=_CLOCK_SLACK_S,
                # The audience carries a query, which is compared by its meaning below.
                options={"verify_aud": False, "require": ["exp", "aud", "sub", "prolific"]},
            )
        except jwt.PyJWKClientConnectionError as error:
            raise KeysUnavailable from error
        except jwt.PyJWTError:
            return False
        # Any researcher can have Prolific sign a link to our study, from their own workspace.
        # Only a study that was stored before this setting existed can lack it.
        if recruiting.workspace and claims["prolific"].get("workspace_id") != recruiting.workspace:
            return False
        audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
        return claims["sub"] == arrival.submission_id and any(
            _place(audience) == _place(study_url)
            and _agrees(
                dict(parse_qsl(urlsplit(audience).query)) | claims["prolific"], arrival, recruiting
            )
            for audience in audiences
        )


def _agrees(parameters: dict[str, Any], arrival: Arrival, recruiting: Recruiting) -> bool:
    """Whether the signed parameters name the person, Prolific study and wave that arrived."""
    signed = {name.lower(): str(value) for name, value in parameters.items()}
    ours, usual = parameter_names(recruiting), parameter_names(Recruiting())
    participant, study = (
        signed.get(usual[role].lower(), signed.get(ours[role].lower()))
        for role in ("participant", "study")
    )
    arrived = arrival.participant_id, arrival.recruiter_study_id, str(arrival.wave)
    return (participant, study, signed.get("wave", "1")) == arrived


def _place(url: str) -> tuple[str, str, str]:
    parts = urlsplit(url.lower())
    return parts.scheme, parts.netloc, parts.path.rstrip("/")
