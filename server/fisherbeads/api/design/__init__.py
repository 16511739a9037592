"""Efficient designs: choosing the trials that measure people best."""
