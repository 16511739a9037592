"""People: their ids, consent, erasure and uploaded variables."""
