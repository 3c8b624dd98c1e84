"""Acoustic features, one row every 10 ms or every second."""
