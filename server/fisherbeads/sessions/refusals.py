"""The refusals that a participant can meet."""


class Refusal(Exception):
    """A participant's request is turned down. The browser acts on `code`, and shows `detail`."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(code)
        self.status, self.code, self.detail = status, code, detail


class Full(Refusal):
    """No place is free in this wave."""

    def __init__(self, detail: str, study_id: int, wave: int, source: str) -> None:
        super().__init__(403, "full", detail)
        self.study_id, self.wave, self.source = study_id, wave, source


def unknown_credential() -> Refusal:
    return Refusal(401, "invalid", "This page is not known to the study. Open your link again.")


def gone() -> Refusal:
    return Refusal(410, "gone", "This session was withdrawn.")
