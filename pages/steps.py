"""How does the algorithm get there?"""

from dataclasses import replace

import streamlit as st

from clusterviz import params
from clusterviz.analysis.replay import replay
from clusterviz.analysis.views import flat_view
from clusterviz.figures.steps import MOST_ITERATIONS, animation
from clusterviz.phrases import number
from clusterviz.ui import shell, text, widgets
from clusterviz.ui.results import Results
from clusterviz.ui.waiting import result_of

METHODS = {"kmeans": "k-means", "em": "Gaussian mixture (EM)"}
ABOUT = {
    "kmeans": "Each row joins its nearest centre, each centre moves to the middle of its rows, and again.",
    "em": "Each row is shared among the ellipses, each ellipse is fitted to its share, and again.",
}
K = replace(params.K, high=30, limit=None)


def main(results: Results) -> None:
    visit, recipe, features = results.visit, results.recipe, results.features
    settings, usual_k, header = dict(recipe.settings), results.usual_k, st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = widgets.view_buttons(
            visit, "stepped", "Method", METHODS, "em" if recipe.algorithm == "gmm" else "kmeans"
        )
        with st.container(width=150):
            k = widgets.view_setting(visit, "steps_k", K, min(usual_k, K.high))
        with st.container(width=150):
            seed = widgets.view_setting(
                visit, "steps_seed", replace(params.SEED, help="Change it for other starts."), recipe.seed
            )
    with header:
        text.heading("Watch it work", ABOUT[method])
    view = results.recall("flat view", results.features_key, lambda: flat_view(features))
    assert view.plane is not None
    job = results.work(
        "steps",
        (method, k, seed, recipe.settings),
        replay,
        view.plane.directions,
        k,
        method == "em",
        settings,
        seed,
    )
    played = result_of(job, "Recording the steps")
    widgets.chart(animation(view, played.lines, played.traces, played.colors))
    for cell, (title, trace) in zip(st.columns(len(played.traces)), played.traces.items(), strict=True):
        cell.markdown(f"**{title}.** {trace.reason} {trace.cost_name}: {number(trace.costs[-1], 4)}.")
    text.caption(
        view.note,
        f"It runs on a sample of {len(played.lines):,} of {len(view.points):,} rows."
        * (len(played.lines) < len(view.points)),
        "Some late iterations are skipped."
        * any(len(trace.costs) > MOST_ITERATIONS for trace in played.traces.values()),
    )


if __name__ == "__main__":
    shell.page(main)
