"""Choosing how the rows are laid out, and reading back what the visitor selects."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from clusterviz.analysis import views
from clusterviz.analysis.views import View
from clusterviz.figures.scatter import MS_PER_DAY, Dots
from clusterviz.ui.results import Results
from clusterviz.ui.waiting import result_of
from clusterviz.ui.widgets import view_buttons, view_choice, view_switch

KINDS = {"pca": "Overview (PCA)", "columns": "Columns", "map": "Map", "tsne": "t-SNE"}


def choose_view(results: Results, *, depth: bool = False) -> View:
    """The controls for a view, and the view. With `depth`, it may have three axes."""
    visit, table, features = results.visit, results.table, results.features
    kinds, columns = results.recall(
        "view choices",
        results.features_key,
        lambda: (views.view_kinds(table, features), views.axis_columns(table, features)),
    )
    kinds = [kind for kind in kinds if kind != "columns" or columns]
    with st.container(horizontal=True, vertical_alignment="center"):
        offered = {kind: title for kind, title in KINDS.items() if kind in kinds}
        kind = view_buttons(visit, "kind", "View", offered, kinds[0], label_visibility="collapsed")
        roomy = {"pca": features.matrix.shape[1], "columns": len(columns)}.get(kind, 0) > 2
        dimensions = 3 if depth and roomy and view_switch(visit, "3d", "3-D") else 2
        axes = _axes(results, columns, dimensions) if kind == "columns" else []
    if kind == "tsne":
        return result_of(
            results.work("tsne", None, views.tsne_view, results.recipe.seed), "Laying out the rows with t-SNE"
        )
    st.empty()
    make = {
        "pca": lambda: views.pca_view(features, dimensions),
        "columns": lambda: views.column_view(table, features, axes),
        "map": lambda: views.map_view(table, features),
    }
    return results.recall("view", (results.features_key, kind, dimensions, tuple(axes)), make[kind], keep=2)


def _axes(results: Results, columns: list[str], dimensions: int) -> list[str]:
    spread = {"": "(spread out)"}
    defaults = columns[:1] if len(results.features.columns) == 1 and dimensions == 2 else columns
    chosen = []
    for i, letter in enumerate("xyz"[:dimensions]):
        choices = {column: f"{letter}: {column}" for column in columns} | (
            spread if i and dimensions == 2 else {}
        )
        default = defaults[i] if i < len(defaults) else ""
        choices = {default: choices[default]} | choices if not default else choices
        chosen.append(
            view_choice(
                results.visit,
                letter,
                f"{letter} axis",
                choices,
                default,
                label_visibility="collapsed",
                width=190,
            )
        )
    return [column for column in chosen if column]


def dots(
    results: Results,
    view: View,
    labels: np.ndarray,
    most: int = views.MOST_DRAWN,
    keep: np.ndarray | None = None,
) -> Dots:
    """The rows to draw, which include the lines in `keep`."""
    lines = views.drawn_lines(view, labels, most)
    if keep is not None:
        lines = np.union1d(lines, keep[~np.isnan(view.points[keep]).any(axis=1)][:most])
    return Dots.of(results.table, results.features, view, lines)


def selected_rows(results: Results, view: View, selection: Any) -> np.ndarray:
    """The rows inside a lasso or box, drawn or not; or those that were clicked."""
    outlines = [(shape["x"], shape["y"]) for shape in selection["lasso"]]
    outlines += [([*box["x"], *box["x"][::-1]], np.repeat(box["y"], 2)) for box in selection["box"]]
    if not outlines:
        marks = [point["customdata"] for point in selection["points"] if point.get("customdata")]
        rows = [int(mark["0"] if isinstance(mark, dict) else mark[0]) - 1 for mark in marks]
        return np.intersect1d(rows, results.features.rows).astype(int)
    corners = [
        np.column_stack([_as_numbers(ends, axis) for ends, axis in zip(xy, view.axes, strict=True)])
        for xy in outlines
    ]
    return results.features.rows[np.unique(np.concatenate([views.lines_within(view, c) for c in corners]))]


def _as_numbers(values: Any, axis: views.Axis) -> np.ndarray:
    if axis.is_date and isinstance(values[0], str):
        return (
            pd.to_datetime(list(values), format="ISO8601").as_unit("ms").astype("int64").to_numpy()
            / MS_PER_DAY
        )
    return np.asarray(values, float) / (MS_PER_DAY if axis.is_date else 1)
