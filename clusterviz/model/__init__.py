"""A fitted clustering that labels new rows, and its file."""

from clusterviz.model.labelling import Model, build_model, label_columns, label_file, load_model

__all__ = ["Model", "build_model", "label_columns", "label_file", "load_model"]
