"""Choosing k and the method from the data."""
