"""Widgets that show a value held by the visit, and hand changes back to it."""

import math
import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from clusterviz.errors import InputError
from clusterviz.params import Param
from clusterviz.prepare.numbers import date_columns
from clusterviz.tables import Table, free_name
from clusterviz.ui import text
from clusterviz.ui.visit import Visit

AUTOMATIC = "Automatic"
MOST_ROWS, MOST_COLUMNS = 500, 60  # of a table on a page
_CHART = {
    "displaylogo": False,
    "modeBarButtonsToRemove": ["sendChartToCloud", "zoomIn2d", "zoomOut2d", "autoScale2d"],
}


@dataclass
class _Mirror:
    """What a widget in the browser is known to show."""

    value: Any
    choices: int
    touched: bool = False
    key: str = field(default_factory=lambda: secrets.token_hex(6))


def bound(
    widget: Callable[..., Any],
    label: str,
    name: str,
    value: Any,
    on_pick: Callable[[Any], None],
    **options: Any,
) -> Any:
    """A widget that shows `value`, and calls `on_pick` when the visitor changes it.

    When the value changes for any other reason, the widget is replaced. Were it kept, the old value, still
    on its way from the browser, would be taken for the visitor's new choice.
    """
    mirrors = st.session_state.setdefault("mirrors", {})
    choices = hash(tuple(map(options.get("format_func", str), options.get("options", ()))))
    mirror = mirrors.get(name)
    if not mirror or (mirror.value, mirror.choices) != (value, choices) or mirror.key not in st.session_state:
        mirror = mirrors[name] = _Mirror(value, choices)

    def picked() -> None:
        if mirrors.get(name) is mirror and st.session_state[mirror.key] != mirror.value:
            mirror.value, mirror.touched = st.session_state[mirror.key], True
            on_pick(mirror.value)

    if not mirror.touched:
        st.session_state[mirror.key] = value
    widget(label, key=mirror.key, on_change=picked, **options)
    return value


def setting(param: Param, name: str, value: Any, on_pick: Callable[[Any], None]) -> Any:
    """The widget for a declared setting. Left empty, one with no default is chosen from the data."""
    value = param.default if value is None else value
    show = partial(bound, label=param.label, name=name, on_pick=on_pick, help=param.help)
    if param.kind is bool:
        show(st.toggle, value=bool(value))
    elif param.choices:
        choices = [*[AUTOMATIC] * (param.default is None), *param.choices]
        show(
            st.selectbox,
            value=value or AUTOMATIC,
            options=choices,
            on_pick=lambda c: on_pick(None if c == AUTOMATIC else c),
        )
    else:
        high = min(param.high, param.limit.value if param.limit else math.inf)
        bounds = {
            side: param.kind(end)
            for side, end in (("min_value", param.low), ("max_value", high))
            if math.isfinite(end)
        }
        steps = {"step": 1} if param.kind is int else {"step": 0.05, "format": "%g"}
        options = {"placeholder": AUTOMATIC, **bounds, **steps}
        bound(
            partial(st.number_input, value=None),
            param.label,
            name,
            value,
            on_pick,
            help=param.help,
            **options,
        )
    return value


def view_setting(visit: Visit, name: str, param: Param, default: Any = None) -> Any:
    """A setting of a page, which the address keeps."""
    value = default
    with suppress(KeyError, InputError):
        value = param.check(visit.view[name])
    return setting(param, f"view.{name}", value, partial(set_view, visit, name))


def view_choice(
    visit: Visit,
    name: str,
    label: str,
    choices: Sequence[str] | Mapping[str, str],
    default: str | None = None,
    *,
    widget: Callable[..., Any] = st.selectbox,
    **options: Any,
) -> str:
    """One of `choices`, which the address keeps. Only a select box shows a user's text as it is."""
    value = visit.view[name] if visit.view.get(name) in choices else default or next(iter(choices))
    if isinstance(choices, Mapping):
        options["format_func"] = choices.__getitem__
    return bound(
        widget, label, f"view.{name}", value, partial(set_view, visit, name), options=list(choices), **options
    )


def view_buttons(
    visit: Visit,
    name: str,
    label: str,
    choices: Mapping[str, str],
    default: str | None = None,
    **options: Any,
) -> str:
    return view_choice(
        visit, name, label, choices, default, widget=st.segmented_control, required=True, **options
    )


def view_switch(visit: Visit, name: str, label: str, default: bool = False, help: str = "") -> bool:
    return view_setting(visit, name, Param(name, bool, label, help, default))


def set_view(visit: Visit, name: str, value: Any) -> None:
    if value is None:
        visit.view.pop(name, None)
    else:
        visit.view[name] = str(value)


def chart(figure: go.Figure, **options: Any) -> Any:
    return st.plotly_chart(figure, config=_CHART, **options)


def wide_chart(figure: go.Figure) -> None:
    """A page's one chart that needs a laptop's width."""
    with st.container(key="wide"):
        chart(figure)


def download(
    label: str, content: Callable[[], bytes | str], source: str, ending: str, **options: Any
) -> None:
    """A download made when clicked, and named after its `source` file."""
    stem = "".join(c if c.isalnum() or c in "-_" else "_" for c in source.rsplit(".", 1)[0]).strip("_-")[:80]
    st.download_button(label, content, f"{stem or 'data'}{ending}", on_click="ignore", **options)


def rows(table: Table, positions: np.ndarray, leading: Mapping[str, Any] | None = None) -> None:
    """Some rows of a table, numbered from 1 as hover numbers them, after the `leading` columns."""
    frame = table.frame.iloc[positions[:MOST_ROWS], :MOST_COLUMNS]
    for column in date_columns(frame):
        if frame[column].equals(frame[column].dt.normalize()):
            frame[column] = frame[column].dt.date
    added = {"Row": positions + 1, **(leading or {})}
    front = {
        free_name(name, list(frame.columns)): np.asarray(values)[:MOST_ROWS] for name, values in added.items()
    }
    st.dataframe(
        pd.concat([pd.DataFrame(front, index=frame.index), frame], axis=1), hide_index=True, placeholder=""
    )
    text.caption(
        f"Showing the first {MOST_ROWS} of {len(positions):,} rows." * (len(positions) > MOST_ROWS),
        f"Showing the first {MOST_COLUMNS} of {len(table.roles):,} columns."
        * (len(table.roles) > MOST_COLUMNS),
    )
