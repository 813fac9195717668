"""Choosing sentences and phrases of the source, given a scorer's scores."""
