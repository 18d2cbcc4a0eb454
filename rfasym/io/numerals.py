"""Numbers as people type them: decimal points or commas, and thousands separators."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

import numpy as np

from rfasym.core.arrays import FloatArray
from rfasym.core.errors import InputError, quoted

DECIMAL_MARKS = {"point": ".", "comma": ","}

_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#num!", "#value!", "#ref!", "#name?")
_MISSING = frozenset(
    ("", "-", "--", "–", "—", "?", "na", "n/a", "nan", "null", "none", *_SPREADSHEET_ERRORS)
)
_BOOLEANS = {"true": "1", "false": "0"}
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_WRITTEN = {
    mark: re.compile(
        rf"[+-]?(?:[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+|\d*)(?:[{mark}]\d*)?(?:e[+-]?\d+)?"
        r"|[+-]?inf(?:inity)?"
    )
    for mark, other in (".,", ",.")
}


class NotANumberError(InputError):
    """A cell holds text."""


def _plain(cell: str) -> str:
    if not cell.isascii():
        # A superscript would become one more digit, so it stays and is refused.
        cell = "".join(
            c if unicodedata.category(c) == "No" else unicodedata.normalize("NFKC", c) for c in cell
        )
        cell = cell.replace("−", "-").replace("’", "'")
    return cell.strip().lower()


def _evidence(cells: Sequence[str]) -> str | None:
    """The decimal mark of the first cell that can be read in only one way."""
    for cell in cells:
        if ("," in cell or "." in cell) and not _EITHER_WAY.fullmatch(cell):
            fitting = [mark for mark, pattern in _WRITTEN.items() if pattern.fullmatch(cell)]
            if len(fitting) == 1:
                return fitting[0]
    return None


def to_numbers(
    columns: Mapping[str, Sequence[str]], lines: Sequence[int], delimiter: str, mark: str | None
) -> dict[str, FloatArray]:
    """Each column as floats, NaN where empty. One that shows no decimal mark follows the rest."""
    if mark == "." or (mark is None and delimiter != ";"):
        try:
            return {
                name: np.array([cell or "nan" for cell in cells], dtype=float)
                for name, cells in columns.items()
            }
        except ValueError:
            pass  # Some cell is not plain, so look at each one.
    tidy = {name: [_plain(cell) for cell in cells] for name, cells in columns.items()}
    marks = {name: mark or _evidence(cells) for name, cells in tidy.items()}
    shown = set(marks.values()) - {None}
    shared = shown.pop() if len(shown) == 1 else None
    return {
        name: _column(name, cells, lines, marks[name] or shared, delimiter)
        for name, cells in tidy.items()
    }


def _column(
    name: str, cells: Sequence[str], lines: Sequence[int], mark: str | None, delimiter: str
) -> FloatArray:
    pattern = _WRITTEN[mark or "."]
    plain = str.maketrans({" ": "", "'": "", **({".": "", ",": "."} if mark == "," else {",": ""})})
    values = np.full(len(cells), np.nan)
    for row, cell in enumerate(cells):
        cell = _BOOLEANS.get(cell, cell)
        if cell in _MISSING:
            continue
        if mark is None and _EITHER_WAY.fullmatch(cell) and ("," in cell or delimiter == ";"):
            raise InputError(
                f"line {lines[row]}: {quoted(cell)} in {quoted(name)} may be a decimal or "
                "thousands; give `decimal='point'` or `decimal='comma'`"
            )
        try:
            values[row] = float(cell.translate(plain) if pattern.fullmatch(cell) else "")
        except ValueError:
            mixed = any(
                other.fullmatch(cell) for other in _WRITTEN.values() if other is not pattern
            )
            cause = (
                "uses another decimal mark than the cells before it" if mixed else "is not a number"
            )
            raise NotANumberError(
                f"line {lines[row]}: {quoted(cell)} in {quoted(name)} {cause}; "
                "mend or empty the cell"
            ) from None
    return values
