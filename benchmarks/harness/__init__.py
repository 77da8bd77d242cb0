"""Runs Drapery and its peers in turn on the same work, and compares quality and time."""
