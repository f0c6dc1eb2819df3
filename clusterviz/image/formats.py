"""The image formats that are read, and how a file of each begins."""

import re

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "TIFF", "BMP")
EXTENSIONS = ("png", "jpg", "jpeg", "webp", "gif", "tif", "tiff", "bmp")

# Each signature includes bytes that text lacks, so that a table headed "BMI" or "GIF89a" is no image.
_SIGNATURE = re.compile(
    rb"\x89PNG\r\n\x1a\n"
    rb"|\xff\xd8\xff"
    rb"|RIFF.{4}WEBP"
    rb"|GIF8[79]a.{0,6}[^\t\n\r -~]"
    rb"|II[*+]\0|MM\0[*+]"
    rb"|BM.{13}\0\0\0",
    re.DOTALL,
)


def is_image(content: bytes) -> bool:
    """Whether a file begins as one of the `FORMATS` does."""
    return _SIGNATURE.match(content) is not None
