"""The settings of `quantize`, declared once. Importing them needs neither numpy nor numba."""

from dataclasses import dataclass

from clusterviz.errors import InputError
from clusterviz.params import SEED, Param

MOST_COLORS = 256  # what a palette PNG holds

# fmt: off
COLORS = Param("colors", int, "Colours", "How many colours to keep. Fully transparent pixels get one more.",
               5, 2, MOST_COLORS)
METHOD = Param("method", str, "Method", "kmeans stays closest to the picture; meanshift finds the colours "
               "around which pixels crowd.", "kmeans", choices=("kmeans", "meanshift"))
SPACE = Param("space", str, "Colour space", "rgb gives the best PSNR; oklab measures differences more as "
              "the eye does.", "rgb", choices=("rgb", "oklab"), advanced=True)
DITHER = Param("dither", bool, "Dither", "Mix neighbouring pixels to hide bands in smooth areas. The file "
               "grows.", False)
BANDWIDTH = Param("bandwidth", float, "Bandwidth", "For mean shift: the radius over which colours are "
                  "averaged, on a scale of 0 to 255. If given, it decides the number of colours.",
                  low=1, high=500)
POSITION = Param("position", float, "Weight of position", "Above 0, a cluster is a region of the picture. "
                 "At 1, crossing the picture counts as much as going from no red to full red.", 0.0, 0, 5)
# fmt: on
OPTIONS = (COLORS, METHOD, SPACE, DITHER, BANDWIDTH, POSITION, SEED)


@dataclass(frozen=True)
class Options:
    """Settings that have passed their checks."""

    colors: int
    method: str
    space: str
    dither: bool
    bandwidth: float | None
    position: float
    seed: int

    def __post_init__(self) -> None:
        if self.bandwidth is not None and self.method != "meanshift":
            raise InputError("bandwidth is a setting of mean shift. Choose meanshift, or leave it out.")
        if self.dither and self.position:
            raise InputError("Dithering would break up the regions. Turn dither off, or set position to 0.")

    @classmethod
    def checked(cls, **given: object) -> "Options":
        """Settings as typed or as text. One that is None takes its default."""
        values = {p.name: p.default if given[p.name] is None else p.check(given[p.name]) for p in OPTIONS}
        return cls(**values)  # type: ignore[arg-type]

    @property
    def perceptual(self) -> bool:
        return self.space == "oklab"
