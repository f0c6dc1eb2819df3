"""Criteria of a clustering, on plain arrays."""
