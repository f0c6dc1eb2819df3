"""How do the groups nest, and where do I cut?"""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clusterviz import params
from clusterviz.analysis.dendrogram import Dendrogram, lay_out
from clusterviz.analysis.views import drawn_lines
from clusterviz.figures.dendrogram import dendrogram
from clusterviz.figures.scatter import Dots, cluster_traces, scatter
from clusterviz.params import Param
from clusterviz.phrases import count
from clusterviz.recipe import Recipe
from clusterviz.run import Run
from clusterviz.ui import shell, text, widgets
from clusterviz.ui.results import Results

METHODS = {linkage: f"{linkage.capitalize()} linkage" for linkage in params.LINKAGE.choices} | {
    "divisive": "Divisive"
}
TIPS = Param("tips", int, "Branches shown", "A larger tree folds to this many branches.", low=2, high=400)
UNFOLDED, FOLDED = 70, 40  # up to UNFOLDED leaves are all named


def main(results: Results) -> None:
    visit, header = results.visit, st.container()
    controls = st.columns([1.2, 1, 1, 1, 0.9], vertical_alignment="bottom")
    with controls[0]:
        recipe = tree_recipe(results)
    run = results.solve("tree", recipe, "Building the tree")
    assert run.tree is not None
    leaves = len(run.tree) + 1
    cut = choose_cut(results, run, controls[1], controls[2])
    with controls[3]:
        tips = widgets.view_setting(visit, "tips", TIPS, leaves if 2 <= leaves <= UNFOLDED else FOLDED)
    with controls[4]:
        heat = widgets.view_switch(
            visit, "heat", "Heat map", help="Lay the columns along the leaves: red is high, blue is low."
        )
    tree = lay_out(run.tree, k=cut.get("k"), height=cut.get("height"), most_tips=tips)
    with header:
        title, button = st.columns([4, 1], vertical_alignment="center")
        with title:
            sampled = f"The tree holds a sample of {leaves:,} of {len(run.fit.labels):,} rows." * (
                run.fit.sample is not None
            )
            text.heading(
                f"{count(tree.k, 'cluster')} below the cut",
                "The lower two branches join, the more alike their rows are.",
                sampled,
            )
        adopt = partial(visit.adopt, recipe.change(**{"k": None} | cut))
        button.button("Use these clusters", on_click=adopt, type="primary", width="stretch")
    left, right = st.columns([1.9, 1], gap="medium")
    with left:
        widgets.wide_chart(dendrogram(tree, run, heat=heat))
    with right:
        beside(results, run, tree)


def tree_recipe(results: Results) -> Recipe:
    """The sidebar's own tree if it has one. It is built once, for k = 1, and cut here."""
    recipe, settings = results.recipe, dict(results.recipe.settings)
    metric = settings.get("metric") if recipe.algorithm == "agglomerative" else None
    default = (
        "divisive"
        if recipe.algorithm == "divisive"
        else settings.get("linkage", "average" if metric else "ward")
    )
    method = widgets.view_choice(results.visit, "tree", "Method", METHODS, default)
    if method == "divisive":
        return recipe.using("divisive", {"k": 1})
    return recipe.using(
        "agglomerative",
        {"k": 1, "linkage": method, "metric": None if method in ("ward", "centroid") else metric},
    )


def choose_cut(results: Results, run: Run, left: DeltaGenerator, right: DeltaGenerator) -> dict:
    assert run.tree is not None
    visit, settings, heights = results.visit, dict(results.recipe.settings), run.tree[:, 2]
    usual_k = results.usual_k
    with left:
        by = widgets.view_buttons(
            visit, "cut", "Cut by", {"k": "k", "height": "Height"}, "height" if "height" in settings else "k"
        )
    with right:
        if by == "k":
            return {"k": widgets.view_setting(visit, "cut_k", params.K, usual_k)}
        default = settings.get("height", float(f"{heights.max(initial=0) / 2:.3g}"))
        return {
            "height": widgets.view_setting(
                visit, "cut_height", replace(params.HEIGHT, help="Where the dotted line lies."), default
            )
        }


def beside(results: Results, run: Run, tree: Dendrogram) -> None:
    view, fitted = (
        results.default_view,
        np.arange(len(tree.labels)) if run.fit.sample is None else run.fit.sample,
    )
    labels = np.full(len(run.fit.labels), -1)
    labels[fitted] = tree.labels
    lines = fitted[drawn_lines(replace(view, points=view.points[fitted]), tree.labels)]
    dots = Dots.of(run.table, run.features, view, lines)
    widgets.chart(scatter(dots, cluster_traces(dots, labels), 480, room=36))
    text.caption(view.note, dots.note)


if __name__ == "__main__":
    shell.page(main)
