"""Quantizing photographs, beside libimagequant, Pillow and scikit-learn. None of them dithers.

python -m benchmarks.images [FOLDER] [case ...]

Without a folder of photographs, those that scikit-learn and scikit-image ship are used.
"""

import io
import sys
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image

import clusterviz as cv
from benchmarks.measure import HEADER, measure, show
from clusterviz.image import is_image, open_image

COLORS = (5, 16, 64, 256)
LARGE_SIZE = (6000, 4000)
SHIPPED = {
    "sklearn": ("datasets/images", ("china.jpg", "flower.jpg")),
    "skimage": ("data", ("astronaut.png", "chelsea.png", "coffee.png", "motorcycle_left.png", "rocket.jpg")),
}


def ours(photo: Image.Image, k: int) -> Image.Image:
    return cv.quantize(photo, k).image


def libimagequant(photo: Image.Image, k: int) -> Image.Image:
    import imagequant

    return imagequant.quantize_pil_image(photo, dithering_level=0, max_colors=k)


def pillow(photo: Image.Image, k: int, method: Image.Quantize) -> Image.Image:
    return photo.quantize(k, method, dither=Image.Dither.NONE)


def scikit_learn(photo: Image.Image, k: int) -> Image.Image:
    from sklearn.cluster import KMeans

    fit = KMeans(k, random_state=0).fit(np.asarray(photo, np.float32).reshape(-1, 3))
    palette = fit.cluster_centers_.round().astype(np.uint8)
    return Image.fromarray(palette[fit.labels_].reshape(photo.height, photo.width, 3))


CONTENDERS = {
    "clusterviz": ours,
    "imagequant": libimagequant,
    "Pillow, median cut": partial(pillow, method=Image.Quantize.MEDIANCUT),
    "Pillow, octree": partial(pillow, method=Image.Quantize.FASTOCTREE),
    "scikit-learn": scikit_learn,
}


def photographs(folder: Path | None) -> list[Image.Image]:
    if folder:
        paths = [path for path in sorted(folder.iterdir()) if path.is_file() and is_image(path.read_bytes())]
    else:
        paths = [
            Path(spec.origin).parent / place / name
            for package, (place, names) in SHIPPED.items()
            if (spec := find_spec(package)) and spec.origin
            for name in names
        ]
    return [Image.fromarray(open_image(path).pixels).convert("RGB") for path in paths]


def psnr(photo: Image.Image, result: Image.Image) -> float:
    gaps = np.asarray(photo, np.float32) - np.asarray(result.convert("RGBA"))[..., :3]
    return float(10 * np.log10(255**2 / np.mean(gaps**2, dtype=np.float64)))


def at_colors(photos: list[Image.Image], k: int) -> None:
    rows = []
    for name, quantizer in CONTENDERS.items():
        measured = measure(lambda quantizer=quantizer: [quantizer(photo, k) for photo in photos])
        rows.append((name, measured, f"mean PSNR {np.mean(list(map(psnr, photos, measured.result))):.2f} dB"))
    show(f"{len(photos)} photographs, {k} colours", rows)


def large_jpeg(photos: list[Image.Image]) -> bytes:
    """24 megapixels, tiled from the photographs at their own size, so that it is as detailed as they are."""
    canvas, (width, height) = Image.new("RGB", LARGE_SIZE), np.min([photo.size for photo in photos], axis=0)
    corners = [(x, y) for y in range(0, canvas.height, height) for x in range(0, canvas.width, width)]
    for i, corner in enumerate(corners):
        canvas.paste(photos[i % len(photos)], corner)
    file = io.BytesIO()
    canvas.save(file, "JPEG", quality=92)
    return file.getvalue()


def large(photos: list[Image.Image]) -> None:
    """From the bytes of a JPEG to the bytes of a PNG."""
    jpeg = large_jpeg(photos)

    def peer(k: int) -> bytes:
        file = io.BytesIO()
        libimagequant(Image.open(io.BytesIO(jpeg)), k).save(file, "PNG")
        return file.getvalue()

    for k in (COLORS[0], COLORS[-1]):
        rows = []
        for name, call in {
            "clusterviz": lambda k=k: cv.quantize(io.BytesIO(jpeg), k).png,
            "imagequant": lambda k=k: peer(k),
        }.items():
            measured = measure(call, repeats=1)
            quality = psnr(Image.open(io.BytesIO(jpeg)), Image.open(io.BytesIO(measured.result)))
            rows.append((name, measured, f"PSNR {quality:.2f} dB, {len(measured.result) / 1e6:.1f} MB"))
        show(f"24 megapixels, JPEG to PNG, {k} colours", rows)


def main(only: Sequence[str] = ()) -> None:
    """`only` may name a folder of photographs, and any of the cases 5, 16, 64, 256 and large."""
    folder = next((Path(word) for word in only if Path(word).is_dir()), None)
    cases = [word for word in only if Path(word) != folder] or [*map(str, COLORS), "large"]
    photos = photographs(folder)
    ours(photos[0], COLORS[0])
    print(HEADER)
    for case in cases:
        if case == "large":
            large(photos)
        else:
            at_colors(photos, int(case))


if __name__ == "__main__":
    main(sys.argv[1:])
