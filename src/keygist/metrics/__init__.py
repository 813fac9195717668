"""Scores, each with a signature."""
