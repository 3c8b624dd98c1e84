"""Folds, metrics and agreement."""
