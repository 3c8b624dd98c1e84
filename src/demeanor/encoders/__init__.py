"""Encoders, which turn one speaker's speech into about a row a second."""
