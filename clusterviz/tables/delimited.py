"""CSV and its relatives: find the separator and the layout, then split the file."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from clusterviz.errors import InputError
from clusterviz.tables import baskets, body, header, numbers, records, text
from clusterviz.tables.cells import Array, Cells, Row, check_size
from clusterviz.tables.header import Top, filled, kind_of
from clusterviz.tables.notes import quoted
from clusterviz.tables.records import NO_SEPARATOR, SPACE
from clusterviz.tables.table import Reading

HEAD_BYTES = 200_000  # of a wide file, fewer rows are enough to show the layout
FEWEST_HEAD_ROWS = 12
NAME_WORDS = 5  # a first line longer than this is a sentence, and names no column

_SEPARATORS = ("\t", ";", "|", ",")  # of two that fit equally, the one less likely to be inside a cell
_NAMED = {"tab": "\t", "\\t": "\t", "space": SPACE, "comma": ",", "semicolon": ";", "none": NO_SEPARATOR}
_NAMES = {"\t": "tab", SPACE: "space", NO_SEPARATOR: "none"}
_FRACTION = re.compile(rf"(?!{numbers.TWO_WAY}$)-?\d*\.\d*[1-9]\d*")


def character(separator: str) -> str:
    """The separator behind a name such as "tab"."""
    return _NAMED.get(separator.lower(), separator)


@dataclass(frozen=True)
class _Head:
    """The first records of a file under one separator."""

    separator: str
    rows: list[Row]
    starts: list[int]  # where each record starts, and where the last one ends

    @classmethod
    def of(cls, content: bytes, separator: str, past: int) -> "_Head":
        rows, starts, seen = [], [0], 0
        for row, end in records.split(content, separator):
            rows.append(row)
            starts.append(end)
            seen += len(rows) > past and any(row)
            enough = FEWEST_HEAD_ROWS if end > HEAD_BYTES else header.HEAD_ROWS
            if seen >= enough or len(rows) > past + HEAD_BYTES:
                break
        return cls(separator, rows, starts)

    @cached_property
    def lines(self) -> list[Row]:
        used = [row for row in self.rows if any(map(str.strip, row))]
        return [row for row in used if not row[0].startswith("#")] or used

    @cached_property
    def fit(self) -> float:
        """The share of lines that have the commonest number of cells, over one."""
        widths = Counter(len(line) for line in self.lines if len(line) > 1)
        return max(widths.values(), default=0) / max(len(self.lines), 1)

    def share(self, *kinds: str) -> float:
        cells = [cell for line in self.lines[-20:] for cell in line[: header.HEAD_COLUMNS]]
        return sum(kind_of(cell) in kinds for cell in cells) / max(len(cells), 1)


def load(source: bytes, asked: Reading, verbatim: bool) -> Cells:
    """With `verbatim` every column stays text; without it, those of plain fractions are parsed at once."""
    content, encoding = text.decode(source, asked.encoding)
    head = _choose_head(content, asked)
    if not head.lines:
        raise InputError("The file is empty. Choose a file that has a row of data on each line.")
    check_size(1, max(map(len, head.rows)))
    listed = baskets.find(head.rows, asked.header_row)
    top = listed or header.find(head.rows, asked.header_row)
    if listed:
        names, columns = top.header, records.ragged(content, head.separator, head.starts[top.first_row], None)
    else:
        names, columns = _split(content, head, top, verbatim)
    separator = _NAMES.get(head.separator, head.separator)
    found = Reading(separator=separator, encoding=encoding, header_row=top.header_row)
    notes = text.encoding_notes(content, encoding) * (asked.encoding is None) + top.notes
    cells = Cells((names + [""] * len(columns))[: len(columns)], columns, "csv", found, notes)
    return baskets.labelled(body.trim(cells, foot=False)) if listed else body.trim(cells)


def _choose_head(content: bytes, asked: Reading) -> _Head:
    past = max(asked.header_row or 0, 0)
    if asked.separator is not None:
        return _Head.of(content, _checked(asked.separator), past)
    heads = [_Head.of(content, separator, past) for separator in _SEPARATORS]
    best = max(heads, key=lambda head: _merit(head, past))
    single = _Head.of(content, NO_SEPARATOR, past)
    if best.fit > 0.5 and not _is_cut_number(best, single) and not _is_cut_prose(best):
        return best
    if listed := next((head for head in heads if baskets.find(head.rows, asked.header_row)), None):
        return listed
    spaced = _Head.of(content, SPACE, past)
    if single.share("number", "date") < 0.5 and _is_spaced(spaced):
        return spaced
    if best.fit and best.share("number") > 0.25 and not _is_cut_number(best, single):
        return best  # a small table under many titles, or one whose rows stop short
    if best.fit and len(best.lines[0]) == max(map(len, best.lines)) and not _is_cut_prose(best):
        return best
    if single.lines and _is_prose(single) and asked.header_row is None:
        raise text.not_a_table("running text")
    return single


def _merit(head: _Head, past: int) -> tuple[float, bool]:
    """Regular lines count first. Of equals, the one that sets numbers free is better."""
    fit = replace(head, rows=head.rows[past:]).fit
    return fit, fit > 0 and head.share("number") > 0


def _checked(separator: str) -> str:
    chosen = character(separator)
    if (
        not 0 < len(chosen) <= 3
        or not chosen.replace("\t", "").replace(NO_SEPARATOR, "").isprintable()
        or '"' in chosen
    ):
        raise InputError(f"{quoted(separator)} cannot separate cells. Give one character, or tab or space.")
    return chosen


def _is_cut_number(head: _Head, single: _Head) -> bool:
    """Whether commas only cut the numbers of one named column in two."""
    return (
        head.separator == ","
        and len(head.lines[0]) == 1
        and all(kind_of(line[0]) in ("number", "missing") for line in single.lines[1:])
    )


def _is_cut_prose(head: _Head) -> bool:
    """Whether the separator is only the punctuation of sentences."""
    later = [cell for line in head.lines for cell in line[1:] if cell]
    punctuation = sum(cell.startswith(" ") for cell in later) > 0.9 * len(later)
    first = head.lines[0]
    names = (
        len(first) > 1
        and all(len(cell.split()) < NAME_WORDS for cell in first)
        and first[-1][-1:] not in ".!?"
    )
    return punctuation and not names and head.share("number") < 0.1


def _is_spaced(head: _Head) -> bool:
    if head.share("number") == 1 and baskets.find(head.rows, None):
        return True
    return (
        head.fit > 0.6 and head.share("number") >= 0.3 and (len(head.lines[0]) > 1 or len(head.lines[-1]) > 2)
    )


def _is_prose(single: _Head) -> bool:
    """Whether lines are running text, and not one column of values or texts under a name."""
    lines = [line[0] for line in single.lines]
    if single.share("word") < 0.5 or sum(len(line.split()) for line in lines) < 3 * len(lines):
        return False
    paragraphs = sum(not filled(row) for row in single.rows[:-1]) > 0.1 * len(single.rows)
    return paragraphs or len(lines[0].split()) >= NAME_WORDS or lines[0].rstrip()[-1] in ".!?,"


def _split(content: bytes, head: _Head, top: Top, verbatim: bool) -> tuple[Row, list[Array]]:
    """The header and the columns under it."""
    rows = [row for row in head.rows[top.first_row :] if any(row)]
    usual = Counter(map(len, rows)).most_common(1)[0][0] if rows else 1
    names = _aligned(top.header, rows, usual)
    width, start = max(len(names), usual), head.starts[top.first_row]
    floats = set() if verbatim else _fractional([row for row in rows[:20] if len(row) == width])
    columns = records.regular(content, head.separator, start, width, floats)
    return names, columns or records.ragged(content, head.separator, start, width)


def _aligned(names: Row, rows: list[Row], usual: int) -> Row:
    """R leaves out the name of the column of row names, and NumPy starts its header with a #."""
    if len(names) == usual + 1 and names[0] == "#":
        return names[1:]
    labels = [row[0] for row in rows if len(row) == usual and row[-1].strip()]
    named_rows = len(set(labels)) == len(rows) and not any(map(_FRACTION.fullmatch, labels))
    return ["", *names] if names and len(names) == usual - 1 and named_rows else names


def _fractional(rows: list[Row]) -> set[int]:
    """The columns that start with plain numbers, one of which proves that the point is a decimal mark."""
    plain = re.compile(rf"(?:(?:{numbers.PLAIN}|NA)?\n)*+")
    return {
        j
        for j, cells in enumerate(zip(*rows, strict=True))
        if any(map(_FRACTION.fullmatch, cells)) and plain.fullmatch("\n".join(cells) + "\n")
    }
