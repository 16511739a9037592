"""Pages for results, planning and downloads."""
