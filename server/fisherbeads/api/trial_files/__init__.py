"""Any lab's files of trials, read as one table of people."""
