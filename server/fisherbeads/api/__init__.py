"""The library: what `import fisherbeads` offers, and the commands call."""
