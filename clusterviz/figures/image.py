"""Charts of a quantized image."""

import numpy as np
import plotly.graph_objects as go

from clusterviz.image.picture import Picture
from clusterviz.image.result import Quantized, file_size
from clusterviz.image.series import Curve
from clusterviz.image.swatches import visible_sample

_DRAWN_PIXELS = 4_000  # enough to show the cloud's shape while it still turns smoothly
_LARGE_CENTERS = 16  # more large diamonds than this hide the cloud
_CLEAR = "rgba(0,0,0,0)"
_OUTLINE = "#888"  # shows on light and dark pages alike
_ERROR_COLOR, _SIZE_COLOR = "#3b82c4", "#d9822b"


def color_space(picture: Picture, result: Quantized) -> go.Figure:
    """A sample of the pixels in the RGB cube, each in its own colour, with the palette as diamonds."""
    chosen, sampled = visible_sample(picture, _DRAWN_PIXELS, seed=0)
    name = f"{sampled:,} sampled pixels" if sampled else "Pixels"
    cloud = _dots(picture.rows[chosen], name, size=2, opacity=0.6).update(hoverinfo="skip")
    axis = {"range": [0, 255], "dtick": 85, "showbackground": False, "gridcolor": _OUTLINE}
    scene = {
        "xaxis": {"title": "Red", **axis},
        "yaxis": {"title": "Green", **axis},
        "zaxis": {"title": "Blue", **axis},
        "aspectmode": "cube",
        # Seen from the side, since most pixels lie near the diagonal from black to white.
        "camera": {"eye": {"x": 1.3, "y": -1.7, "z": 0.6}, "center": {"z": -0.15}},
    }
    return _figure([cloud, _centers(result)], height=460, scene=scene)


def error_and_size(curve: Curve, current_k: int | None = None) -> go.Figure:
    """PSNR and PNG size against the number of colours, with the original's size where it compares."""
    psnr = np.where(np.isfinite(curve.psnr), curve.psnr, np.nan)
    quality = go.Scatter(
        x=np.array(curve.ks), y=psnr, name="PSNR", line_color=_ERROR_COLOR, hovertemplate="%{y:.1f} dB"
    )
    traces = [quality, _sizes(curve.ks, curve.sizes, "PNG size").update(marker_symbol="square")]
    if curve.file_size:
        original = _sizes(curve.ks, (curve.file_size,) * len(curve.ks), "Original file")
        traces.append(original.update(mode="lines", line_dash="dot"))
    size_title = "PNG size of a reduced copy (kB)" if curve.notes else "PNG size (kB)"
    beside = {"overlaying": "y", "side": "right", "showgrid": False, "tickmode": "auto"}
    figure = _figure(
        traces,
        height=380,
        hovermode="x unified",
        xaxis={"title": "Colours", "type": "log", "tickvals": [2**power for power in range(1, 9)]},
        yaxis={"title": "PSNR (dB; higher is closer)"},
        yaxis2={"title": size_title, "rangemode": "tozero", **beside},
    )
    if current_k:
        figure.add_vline(current_k, line={"color": _OUTLINE, "dash": "dash", "width": 1})
    return figure


def palette_bar(result: Quantized) -> go.Figure:
    """One bar, divided among the colours by their shares."""
    bar = go.Bar(
        x=result.shares,
        y=np.zeros(len(result.shares)),
        base=np.cumsum(result.shares) - result.shares,
        orientation="h",
        marker={"color": _css_colors(result.palette), "line": {"color": _OUTLINE, "width": 0.5}},
        hovertext=_captions(result),
        hoverinfo="text",
    )
    share_axis = {"title": "Share of the pixels", "tickformat": ".0%", "range": [0, 1], "showgrid": False}
    return _figure([bar], height=130, showlegend=False, bargap=0, xaxis=share_axis, yaxis={"visible": False})


def _centers(result: Quantized) -> go.Scatter3d:
    shown = np.flatnonzero(result.palette[:, 3:].all(axis=1))  # all but the clear entry
    dots = _dots(
        result.palette[shown], "Centres", symbol="diamond", size=5, line={"color": _OUTLINE, "width": 2}
    )
    if len(shown) <= _LARGE_CENTERS:
        dots.update(marker_size=11)
    return dots.update(hoverinfo="text", hovertext=np.array(_captions(result))[shown])


def _sizes(ks: tuple[int, ...], sizes: tuple[int, ...], name: str) -> go.Scatter:
    line = go.Scatter(x=np.array(ks), y=np.array(sizes) / 1e3, name=name, yaxis="y2", line_color=_SIZE_COLOR)
    return line.update(text=[file_size(size) for size in sizes], hovertemplate="%{text}")


def _dots(colors: np.ndarray, name: str, **marker: object) -> go.Scatter3d:
    red, green, blue = colors.T[:3]
    marker["color"] = _css_colors(colors[:, :3])
    return go.Scatter3d(x=red, y=green, z=blue, name=name, mode="markers", marker=marker)


def _css_colors(colors: np.ndarray) -> list[str]:
    return [f"rgba({r},{g},{b},{alpha[0] / 255 if alpha else 1:.3g})" for r, g, b, *alpha in colors.tolist()]


def _captions(result: Quantized) -> list[str]:
    return [f"Cluster {i}: {code}, {result.shares[i]:.1%}" for i, code in enumerate(result.hex)]


def _figure(traces: list, **layout: object) -> go.Figure:
    figure = go.Figure(traces, layout)
    legend = {"orientation": "h", "yanchor": "bottom", "y": 1, "itemsizing": "constant"}
    margin = {"l": 10, "r": 10, "t": 10, "b": 10}
    return figure.update_layout(paper_bgcolor=_CLEAR, plot_bgcolor=_CLEAR, legend=legend, margin=margin)
