"""The most that clusterviz accepts. A host changes a limit through its environment variable."""

import os
from dataclasses import dataclass

from clusterviz.errors import InputError


@dataclass(frozen=True)
class Limit:
    variable: str
    default: int
    unit: str

    @property
    def value(self) -> int:
        text = os.environ.get(self.variable, str(self.default))
        if not text.isdecimal() or int(text) < 1:
            raise InputError(f"{self.variable} is {text!r}. Set it to a whole number, 1 or more.")
        return int(text)

    def check(self, amount: float, subject: str, way_out: str) -> None:
        """Refuse `amount` if it is past the limit. `subject` opens the message: "The table has"."""
        if amount > self.value:
            shown = f"{amount:,.1f}".removesuffix(".0")
            raise InputError(
                f"{subject} {shown} {self.unit}, and the limit is {self.value:,}. {way_out} "
                f"Whoever runs clusterviz can raise the limit with {self.variable}."
            )


UPLOAD_MB = Limit("CLUSTERVIZ_MAX_UPLOAD_MB", 500, "MB")
CELLS = Limit("CLUSTERVIZ_MAX_CELLS", 200_000_000, "cells")
COLUMNS = Limit("CLUSTERVIZ_MAX_COLUMNS", 50_000, "columns")
UNPACKED_MB = Limit("CLUSTERVIZ_MAX_UNPACKED_MB", 2_000, "MB")
MEGAPIXELS = Limit("CLUSTERVIZ_MAX_MEGAPIXELS", 120, "megapixels")
K = Limit("CLUSTERVIZ_MAX_K", 1_000, "clusters")
SECONDS = Limit("CLUSTERVIZ_MAX_SECONDS", 300, "seconds")
FITS = Limit("CLUSTERVIZ_MAX_FITS", 4, "fits at once")
