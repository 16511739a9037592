"""Where a session stands."""

from fisherbeads.studies.recruiting import OUTCOMES

STATUS_TITLES = {
    "arrived": "Arrived",
    "started": "Under way",
    "abandoned": "Walked away",
    "completed": "Finished",
    "no_consent": "Did not consent",
    "screened_out": "Screened out",
    "unsuitable_device": "Unsuitable device",
    "failed_comprehension": "Failed comprehension",
    "withdrawn": "Withdrew",
}
# Why consent no longer covers a session's data.
WITHHELD_TITLES = {
    "withdrawn": "Withdrew",
    "revoked": "Revoked consent",
    "returned": "Returned the submission",
}
PRESENT = ("arrived", "started")
HOLDING_A_PLACE = ("started", "completed")


def has_ended(status: str) -> bool:
    return status in OUTCOMES
