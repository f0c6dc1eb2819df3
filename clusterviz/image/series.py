"""One picture at several numbers of colours."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from clusterviz import progress
from clusterviz.image.picture import Picture, Source, open_image, shrunk
from clusterviz.image.quantization import quantize
from clusterviz.image.result import Quantized

CURVE_COLORS = (2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 64, 128, 256)
STRIP_COLORS = (2, 4, 8, 16, 64)
_CURVE_PIXELS = 600_000  # a whole curve on this many takes about a second


@dataclass(frozen=True)
class Curve:
    ks: tuple[int, ...]
    psnr: tuple[float, ...]  # in dB; infinite where the picture is unchanged
    sizes: tuple[int, ...]  # of the PNG, in bytes
    file_size: int | None  # the original's, unless the sizes are those of a reduced copy
    notes: tuple[str, ...]  # says so if they are


def error_curve(image: Source, ks: Iterable[int] = CURVE_COLORS, **settings: Any) -> Curve:
    """PSNR and PNG size against the number of colours. `settings` are those of `quantize`."""
    picture, ks, notes = open_image(image), sorted(set(ks)), []
    if len(picture.rows) > _CURVE_PIXELS:
        # Picking pixels keeps the grain that averaging them would smooth away, and with it the error.
        side = int(max(picture.size) * (_CURVE_PIXELS / len(picture.rows)) ** 0.5)
        picture = Picture(np.asarray(shrunk(Image.fromarray(picture.pixels), side, Image.Resampling.NEAREST)))
        notes.append(
            "Measured on a copy reduced to {:,} × {:,} pixels; full-size files are larger.".format(
                *picture.size
            )
        )
    scores = [(result.psnr, len(result.png)) for result in _at_each(picture, ks, settings)]
    psnr, sizes = tuple(psnr for psnr, _ in scores), tuple(size for _, size in scores)
    return Curve(tuple(ks), psnr, sizes, picture.file_size, tuple(notes))


def strip(
    image: Source, ks: Iterable[int] = STRIP_COLORS, *, max_side: int = 320, **settings: Any
) -> dict[int, Image.Image]:
    """For each number of colours, a thumbnail quantized to it. `settings` are those of `quantize`."""
    small, ks = open_image(open_image(image).preview(max_side)), list(ks)
    return {k: result.image for k, result in zip(ks, _at_each(small, ks, settings), strict=True)}


def _at_each(picture: Picture, ks: list[int], settings: dict[str, Any]) -> Iterator[Quantized]:
    settings.pop("bandwidth", None)  # it would decide the number of colours in k's place
    for done, k in enumerate(ks):
        progress.report(done / len(ks), f"Trying {k} colours")
        with progress.listening(None):
            result = quantize(picture, k, **settings)
        yield result
