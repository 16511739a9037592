"""Pages for making and editing a study."""
