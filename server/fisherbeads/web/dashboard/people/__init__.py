"""Pages about a study's participants and their pay."""
