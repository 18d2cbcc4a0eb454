"""Reading a user's table. The header is the first row that names the wanted columns."""

import csv
import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice

from rfasym.core.arrays import FloatArray
from rfasym.core.errors import InputError, quoted, suggestion
from rfasym.io.atomic import PathLike
from rfasym.io.numerals import DECIMAL_MARKS, to_numbers

MAX_BYTES = 512 * 2**20
MAX_ROWS = 10**7

_DELIMITERS = ",;\t| "
_HEADER_WITHIN = 200
_TOTALS = ("total", "totals", "grand total", "sum")


@dataclass(frozen=True)
class Sheet:
    name: str
    cells: dict[str, list[str]]
    lines: list[int]
    """Each row's line in the file."""
    delimiter: str
    decimal: str | None

    @property
    def names(self) -> list[str]:
        return list(self.cells)

    def text(self, name: str) -> Sequence[str]:
        return self.cells[name]

    def numbers(self, names: Sequence[str]) -> dict[str, FloatArray]:
        columns = {name: self.cells[name] for name in names}
        try:
            return to_numbers(
                columns, self.lines, self.delimiter, DECIMAL_MARKS.get(self.decimal or "")
            )
        except InputError as error:
            raise type(error)(f"{self.name}, {error}") from None


def _loosely(name: str) -> str:
    return " ".join(name.lstrip("#").casefold().replace("_", " ").split())


def _matches(wanted: str, header: Sequence[str]) -> list[int]:
    """An exact match wins, so that N and n can both be columns."""
    exact = [place for place, name in enumerate(header) if name == wanted.strip()]
    return exact or [
        place for place, name in enumerate(header) if _loosely(name) == _loosely(wanted)
    ]


def _find_column(wanted: str, header: Sequence[str]) -> int:
    places = _matches(wanted, header)
    if not places:
        raise InputError(f"there is no column {quoted(wanted)}; {suggestion(wanted, header)}")
    if len(places) > 1:
        numbers = " and ".join(str(place + 1) for place in places[:5])
        raise InputError(
            f"{quoted(wanted)} could be columns {numbers}; spell it exactly, or rename one"
        )
    return places[0]


def column_places(header: Sequence[str], wanted: Sequence[str], everything: bool) -> dict[str, int]:
    """The wanted columns by the names asked for and, with `everything`, all other named ones."""
    places = {name: _find_column(name, header) for name in wanted}
    for place, name in enumerate(header if everything else ()):
        # pandas writes its index with no name, and gives it this one on reading it back.
        if name and not name.startswith("Unnamed: ") and place not in places.values():
            places[name] = _find_column(name, header)
    return places


def _text_of(path: PathLike) -> str:
    with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(
            f"it is larger than {MAX_BYTES // 2**20} MiB; keep only the rows and columns needed"
        )
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8 text; save the file as CSV UTF-8") from None


def _rows(
    lines: Iterator[str], delimiter: str, first_line: int = 1
) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, each with its first line's number."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=first_line > 1)
    line = first_line
    try:
        for row in reader:
            if "".join(row).strip():
                yield line, row
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(f"line {line}: {error}; check its quotation marks") from None


def _trimmed(row: Sequence[str]) -> list[str]:
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _find_header(top: Sequence[str], wanted: Sequence[str]) -> tuple[int, str, list[str]]:
    """Its line, delimiter and names: the row with most of `wanted`, then widest, then first."""
    candidates = []
    for preference, delimiter in enumerate(_DELIMITERS):
        for line, text in enumerate(top, 1):
            for _, row in _rows(iter([text.removeprefix("#")]), delimiter):
                names = _trimmed(row)
                found = sum(bool(_matches(name, names)) for name in wanted)
                # A title splits at its spaces too, so spaces are the last resort.
                rank = (
                    len(names) > 1,
                    found * (delimiter != " " or found == len(wanted)),
                    delimiter != " ",
                    len(names),
                )
                candidates.append((rank, -line, -preference, names))
    if not candidates:
        raise InputError("it holds no table; give a header line and rows")
    _, line, preference, names = max(candidates)
    return -line, _DELIMITERS[-preference], names


def _parse(
    text: str, wanted: Sequence[str], everything: bool
) -> tuple[dict[str, list[str]], list[int], str]:
    header_line, delimiter, header = _find_header(
        list(islice(io.StringIO(text[: 2**21], newline=""), _HEADER_WITHIN)), wanted
    )
    try:
        places = column_places(header, wanted, everything)
    except InputError as error:
        raise InputError(f"line {header_line}: {error}") from None
    cells: dict[str, list[str]] = {name: [] for name in places}
    appenders = [(cells[name].append, place) for name, place in places.items()]
    lines: list[int] = []
    width, first = len(header), places[wanted[0]]
    labels = "", ""
    body = islice(io.StringIO(text, newline=""), header_line, None)
    for line, row in _rows(body, delimiter, header_line + 1):
        if len(row) != width:
            filled = _trimmed(row)
            if row[0].startswith(("#", "```")):
                continue
            if len(filled) > width:
                raise InputError(
                    f"line {line} has {len(filled)} cells, and the header {width}; "
                    "name every column, and quote a cell that holds the separator"
                )
            row = (filled + [""] * width)[:width]
        if row[first] == header[first] and _trimmed(row) == header:
            continue  # Files joined end to end repeat their header.
        if not lines and not "".join(row).strip("-: "):
            continue  # The rule under a Markdown table's header.
        for append, place in appenders:
            append(row[place])
        lines.append(line)
        labels = labels[1], row[0]
        if len(lines) > MAX_ROWS:
            raise InputError(f"it has more than {MAX_ROWS:,} rows; keep only the rows needed")
    if _loosely(labels[1]).rstrip(":") in _TOTALS and labels[0] != labels[1]:
        lines, cells = lines[:-1], {name: column[:-1] for name, column in cells.items()}
    if not lines:
        raise InputError(f"there are no rows under the header on line {header_line}; add the data")
    return cells, lines, delimiter


def read_sheet(
    path: PathLike, wanted: Sequence[str], *, everything: bool = False, decimal: str | None = None
) -> Sheet:
    if decimal is not None and decimal not in DECIMAL_MARKS:
        raise InputError(f"`decimal` {quoted(decimal)}: it must be point or comma")
    name = "standard input" if path == "-" else quoted(path, 200)
    try:
        return Sheet(name, *_parse(_text_of(path), wanted, everything), decimal)
    except OSError as error:
        raise InputError(f"can't read {name}: {error.strerror}; check the path") from error
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
