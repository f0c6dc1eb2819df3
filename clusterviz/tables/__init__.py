"""Files, frames and arrays become typed tables, and tables become labelled files."""

from clusterviz.tables.export import encode, free_name, save
from clusterviz.tables.reader import read, read_with
from clusterviz.tables.table import ROLES, Reading, Table

__all__ = ["ROLES", "Reading", "Table", "encode", "free_name", "read", "read_with", "save"]
