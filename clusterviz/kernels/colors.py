"""Loops over pixels: counting colours, finding each pixel's nearest palette entry, and dithering.

Pixels are rows of 3 or 4 bytes. Those that are fully transparent take no part. Colours are compared
by four coordinates: three of colour, and one of opacity.
"""

import numpy as np

from clusterviz.kernels.runtime import frozen, in_blocks, kernel

COORDINATES = 4

_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
_MID_GREY = 127.5
# With colour measured from mid-grey and multiplied by opacity, this weight makes the squared distance
# between two colours the mean of their squared differences when laid over black and over white.
_OPACITY_WEIGHT = _MID_GREY * 3**0.5
_OKLAB_SCALE = 255 * 3**0.5  # black to white is as far as in RGB, so a bandwidth means the same in both

_GOLDEN = 0x9E3779B1  # Knuth's multiplier for hashing 32-bit keys
_CACHE_BITS = 16  # the colours last seen and their entries; small enough for the processor's own cache
_BLOCK_PIXELS = 1 << 18


@kernel(inline="always")
def _packed(pixels: np.ndarray, i: int) -> int:
    """A pixel as one number: red in the lowest byte, alpha in the highest."""
    alpha = np.int64(pixels[i, 3]) if pixels.shape[1] == 4 else 255
    return np.int64(pixels[i, 0]) | np.int64(pixels[i, 1]) << 8 | np.int64(pixels[i, 2]) << 16 | alpha << 24  # type: ignore[return-value]


@kernel()
def _place(color: int, perceptual: bool) -> tuple[float, float, float, float]:
    """The coordinates of a packed colour. The perceptual ones are Oklab (Ottosson, 2020)."""
    red, green, blue, opacity = color & 255, color >> 8 & 255, color >> 16 & 255, (color >> 24) * (1 / 255)
    x, y, z = red - _MID_GREY, green - _MID_GREY, blue - _MID_GREY
    if perceptual:
        r, g, b = _LINEAR[red], _LINEAR[green], _LINEAR[blue]
        long = (0.4122214708 * r + 0.5363325363 * g + 0.0514459929 * b) ** (1 / 3)
        medium = (0.2119034982 * r + 0.6806995451 * g + 0.1073969566 * b) ** (1 / 3)
        short = (0.0883024619 * r + 0.2817188376 * g + 0.6299787005 * b) ** (1 / 3)
        x = _OKLAB_SCALE * (0.2104542553 * long + 0.7936177850 * medium - 0.0040720468 * short - 0.5)
        y = _OKLAB_SCALE * (1.9779984951 * long - 2.4285922050 * medium + 0.4505937099 * short)
        z = _OKLAB_SCALE * (0.0259040371 * long + 0.7827717662 * medium - 0.8086757660 * short)
    return x * opacity, y * opacity, z * opacity, _OPACITY_WEIGHT * opacity


@kernel()
def _nearest(palette: np.ndarray, x: float, y: float, z: float, w: float) -> int:
    """The nearest column. Distance and index share an integer, whose minimum the compiler vectorises."""
    best = np.int32(2**31 - 1)
    for j in range(palette.shape[1]):
        dx, dy = palette[0, j] - np.float32(x), palette[1, j] - np.float32(y)
        dz, dw = palette[2, j] - np.float32(z), palette[3, j] - np.float32(w)
        # Rounded up, so that only an exact match scores 0.
        sixteenths = np.int32(np.ceil((dx * dx + dy * dy + dz * dz + dw * dw) * np.float32(16)))
        best = min(best, np.int32(sixteenths << 8 | j))
    return best & 255  # type: ignore[return-value]


@kernel()
def _place_all(pixels: np.ndarray, perceptual: bool, out: np.ndarray) -> None:
    for i in range(len(pixels)):
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = _place(_packed(pixels, i), perceptual)


@kernel()
def _count(pixels: np.ndarray, mask: int, slots: np.ndarray, cells: np.ndarray) -> int:
    """Add each pixel to its cell: key, count, and a sum per channel. -1 if the cells run out."""
    used = 0
    for i in range(len(pixels)):
        color = _packed(pixels, i)
        if color >> 24 == 0:
            continue
        key = color & mask
        slot = (key * _GOLDEN & 0xFFFFFFFF) * len(slots) >> 32
        while slots[slot] >= 0 and cells[slots[slot], 0] != key:
            slot = slot + 1 if slot + 1 < len(slots) else 0
        if slots[slot] < 0:
            if used == len(cells):
                return -1
            slots[slot], cells[used, 0] = used, key
            used += 1
        cell = slots[slot]
        cells[cell, 1] += 1
        for channel in range(4):
            cells[cell, 2 + channel] += color >> 8 * channel & 255
    return used


@kernel()
def _assign(
    pixels: np.ndarray, palette: np.ndarray, perceptual: bool, cache: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(pixels)):
        color = _packed(pixels, i)
        if color >> 24 == 0:
            continue
        slot = (color * _GOLDEN & 0xFFFFFFFF) >> 32 - _CACHE_BITS
        if cache[slot] >> 8 != color:
            x, y, z, w = _place(color, perceptual)
            cache[slot] = color << 8 | _nearest(palette, x, y, z, w)
        out[i] = cache[slot] & 255


@kernel()
def _diffuse(
    pixels: np.ndarray,
    palette: np.ndarray,
    box: np.ndarray,
    perceptual: bool,
    owed: np.ndarray,
    out: np.ndarray,
) -> None:
    """Floyd–Steinberg, with rows in alternating directions. `owed` is the error for two padded rows."""
    height, width = out.shape
    for row in range(height):
        here, below, step = owed[row % 2], owed[1 - row % 2], 1 - 2 * (row % 2)
        for n in range(width):
            column = n if step == 1 else width - 1 - n
            color, at = _packed(pixels, row * width + column), column + 1
            if color >> 24:
                place = _place(color, perceptual)
                for c in range(COORDINATES):
                    # An error that no mix of the palette can repay would grow without end.
                    here[at, c] = min(max(place[c] + here[at, c], box[0, c]), box[1, c])
                entry = out[row, column] = _nearest(
                    palette, here[at, 0], here[at, 1], here[at, 2], here[at, 3]
                )
                for c in range(COORDINATES):
                    error = (here[at, c] - palette[c, entry]) / 16
                    here[at + step, c] += 7 * error
                    below[at - step, c] += 3 * error
                    below[at, c] += 5 * error
                    below[at + step, c] += error
            for c in range(COORDINATES):
                here[at, c] = 0


def coordinates(pixels: np.ndarray, perceptual: bool = False) -> np.ndarray:
    """Where each pixel lies in the space that is clustered."""
    out = np.empty((len(pixels), COORDINATES))
    _place_all(frozen(pixels, np.uint8), perceptual, out)
    return out


def histogram(pixels: np.ndarray, dropped_bits: int, most: int) -> tuple[np.ndarray, np.ndarray] | None:
    """The mean RGBA colour and the pixel count of each occupied cell, or None if there are over `most`.

    The channels lose their lowest bits in turn, `dropped_bits` in all: with none, a cell is one colour.
    """
    channels = pixels.shape[1]
    mask = sum((255 << (dropped_bits + c) // channels & 255) << 8 * c for c in range(channels))
    slots, cells = np.full(4 * most, -1, np.int32), np.zeros((most, 6), np.int64)
    used = _count(frozen(pixels, np.uint8), mask, slots, cells)
    return None if used < 0 else (cells[:used, 2:] / cells[:used, 1:2], cells[:used, 1].astype(float))


def nearest_entries(pixels: np.ndarray, palette: np.ndarray, perceptual: bool) -> np.ndarray:
    """Each pixel's nearest row of the palette. A fully transparent pixel gets the row after the last."""
    pixels, columns = frozen(pixels, np.uint8), frozen(coordinates(palette, perceptual).T, np.float32)
    out = np.full(len(pixels), len(palette) % 256, np.uint8)

    def assign(start: int, stop: int) -> None:
        _assign(
            pixels[start:stop], columns, perceptual, np.zeros(1 << _CACHE_BITS, np.int64), out[start:stop]
        )

    in_blocks(assign, len(pixels), _BLOCK_PIXELS)
    return out


def dithered_entries(pixels: np.ndarray, width: int, palette: np.ndarray, perceptual: bool) -> np.ndarray:
    """As `nearest_entries`, but each pixel hands its error on to its neighbours."""
    places = coordinates(palette, perceptual)
    box = frozen([places.min(axis=0), places.max(axis=0)])
    out = np.full((len(pixels) // width, width), len(palette) % 256, np.uint8)
    owed = np.zeros((2, width + 2, COORDINATES))
    _diffuse(frozen(pixels, np.uint8), frozen(places.T, np.float32), box, perceptual, owed, out)
    return out.ravel()
