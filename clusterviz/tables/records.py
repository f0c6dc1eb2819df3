"""Delimited text is split into cells: by Arrow when it is regular, and line by line when it is not."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice, zip_longest

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from clusterviz import limits
from clusterviz.errors import InputError
from clusterviz.tables.body import FOOTNOTE
from clusterviz.tables.cells import BATCH_CELLS, Array, Row, check_size, matches
from clusterviz.tables.notes import quoted_row

SPACE = " "  # as a separator, any run of spaces and tabs
NO_SEPARATOR = "\x1f"  # for a file of one column
FOOT_BYTES = 2_000  # this near the end, a line with too many cells may be a footnote with commas in it
BLOCK_BYTES = 1 << 20  # Arrow parses a block at a time; wide tables need more for each column

_LINE = re.compile(rb"([^\r\n]*)(?:\r*\n|\r|\Z)")


def split(text: bytes, separator: str, start: int = 0) -> Iterator[tuple[Row, int]]:
    """Each record from `start` on, with where it ends. Cells past the limit on columns are not split.

    A quote that does not close at the end of its cell is an ordinary character, so it swallows no rows.
    """
    most, cell = limits.COLUMNS.value, _cell_pattern(separator)
    while start < len(text) and (line := _LINE.match(text, start)):
        if b'"' not in line[1]:
            row, start = line[1].decode().split(None if separator == SPACE else separator, most), line.end()
        else:
            row = []
            for match in islice(cell.finditer(text, start), most + 1):
                row.append(_unquoted(match))
                start = match.end()
                if match["end"] is not None:
                    break
        yield row, start


def _cell_pattern(separator: str) -> re.Pattern[bytes]:
    between, lead = (r"[ \t]++", r"[ \t]*+") if separator == SPACE else (re.escape(separator), "")
    quoted = r' *+"(?:(?P<doubled>(?:[^"]++|"")*+)|(?P<escaped>(?:[^"\\]++|\\.)*+))" *?'
    end = rf"{lead}(?P<end>\r*\n|\r|\Z)"
    return re.compile(rf"{lead}(?:{quoted}|(?P<bare>[^\r\n]*?))(?:{end}|{between})".encode())


def _unquoted(match: re.Match[bytes]) -> str:
    if match["bare"] is not None:
        return match["bare"].decode()
    if match["doubled"] is not None:
        return match["doubled"].replace(b'""', b'"').decode()
    return match["escaped"].replace(b'\\"', b'"').decode()


def regular(
    text: bytes, separator: str, start: int, width: int, floats: Collection[int]
) -> list[Array] | None:
    """The columns, if every record is as wide as the others and quoted by the book.

    The columns in `floats` are parsed as numbers on the way, if all their cells allow it.
    """
    if separator == SPACE or len(separator.encode()) > 1 or not _is_well_quoted(text, separator, start):
        return None
    if len(text) > limits.CELLS.value:
        lines = max(text.count(b"\n", start), text.count(b"\r", start))
        check_size(min(lines, (text.count(separator.encode(), start) + lines) // width), width)
    names = [str(j) for j in range(width)]
    reading = csv.ReadOptions(column_names=names, block_size=max(BLOCK_BYTES, width << 11))
    parsing = csv.ParseOptions(delimiter=separator, newlines_in_values=text.find(b'"', start) >= 0)
    for parsed in (floats, ())[not floats :]:
        types = {name: pa.float64() if j in parsed else pa.string() for j, name in enumerate(names)}
        converting = csv.ConvertOptions(check_utf8=False, column_types=types, null_values=["", "NA"])
        with suppress(pa.ArrowInvalid):
            return csv.read_csv(pa.py_buffer(text).slice(start), reading, parsing, converting).columns
    return None


def _is_well_quoted(text: bytes, separator: str, start: int) -> bool:
    if text.find(b'"', start) < 0:
        return True
    ends = rf"\x{ord(separator):02x}\r\n"
    bounds = pa.array([start, len(text)], pa.int64()).buffers()[1]
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, bounds, pa.py_buffer(text)])
    return bool(matches(whole, rf'(?:(?:"(?:[^"]|"")*"|[^"{ends}]*)(?:[{ends}]|$))*')[0])


def ragged(text: bytes, separator: str, start: int, width: int | None) -> list[Array]:
    """The columns, with short records padded. With no `width`, the longest record sets it."""
    tables, rows, widest = [], 0, width or 1
    for batch in _batches(text, separator, start, width):
        rows, widest = rows + len(batch), max(widest, *map(len, batch))
        check_size(rows, widest)
        columns = [
            pa.array(column, pa.string()) for column in zip_longest([""] * widest, *batch, fillvalue="")
        ]
        tables.append(pa.table(columns, [str(j) for j in range(widest)]).slice(1))
    if not tables:
        return [pa.array([], pa.string())] * widest
    return [pc.fill_null(c, "") for c in pa.concat_tables(tables, promote_options="default").columns]


def _batches(text: bytes, separator: str, start: int, width: int | None) -> Iterator[list[Row]]:
    batch, widest = [], width or 1
    for row, end in split(text, separator, start):
        if width and len(row) > width:
            footnote = len(text) - end < FOOT_BYTES and FOOTNOTE.fullmatch(row[0])
            fitted = _shortened(row, width, separator) or (footnote and [separator.join(row)])
            row = fitted or _refuse_long(text[:start], row, width)
        batch.append(row)
        start, widest = end, max(widest, len(row))
        if len(batch) * widest >= BATCH_CELLS:
            yield batch
            batch = []
    if batch:
        yield batch


def _shortened(row: Row, width: int, separator: str) -> Row | None:
    """The row without its spare separators: those at its end, or tabs doubled to line cells up."""
    if not "".join(row[width:]).strip():
        return row[:width]
    packed = [cell for cell in row if cell]
    return packed if separator == "\t" and len(packed) == width else None


def _refuse_long(before: bytes, row: Row, width: int) -> Row:
    line = 1 + max(before.count(b"\n"), before.count(b"\r"))
    raise InputError(
        f"Line {line:,} has {len(row):,} cells, but the table has {width:,} columns: {quoted_row(row)}. "
        "Put quotes around cells that hold the separator, or name the right separator or header row."
    )
