"""Pages for accounts, teams and the lab."""
