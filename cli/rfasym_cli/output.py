"""Where a command's result goes."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from rfasym import InputError, Table
from rfasym.core.arguments import without_effect
from rfasym.core.errors import quoted
from rfasym.io.atomic import check_writable, replacing
from rfasym.io.files import format_of, render
from rfasym.io.text import encodable
from rfasym.plots import canvas
from rfasym_cli.messages import note


def _print(pieces: Iterable[str], for_people: bool) -> None:
    """Programs always get UTF-8, and people what their terminal can show."""
    for piece in pieces:
        sys.stdout.buffer.write(
            encodable(piece, sys.stdout).encode(sys.stdout.encoding)
            if for_people
            else piece.encode()
        )
    sys.stdout.flush()


class Output(NamedTuple):
    latex: bool = False
    format: str | None = None
    output: str | None = None
    plot: str | None = None

    def check(self) -> None:
        """Refuse before the work what would be refused after it."""
        if self.output is not None:
            check_writable(self.output)
            if not self.latex:
                format_of(self.output, self.format)
            elif Path(self.output).suffix.lower() in (".csv", ".json"):
                raise InputError(
                    f"`output` {quoted(self.output, 200)}: `latex` writes no table; end it in .tex"
                )
        if self.plot is not None:
            canvas.check_picture_path(self.plot)

    def table(self, table: Table) -> None:
        if self.output is None:
            format = self.format or ("table" if sys.stdout.isatty() else "csv")
            _print(render(table, format), for_people=format == "table")
        else:
            table.save(self.output, self.format)
        for text in table.notes:
            note(text)
        if self.plot is not None:
            figure = canvas.new_figure()
            table.plot(figure.subplots())
            canvas.save_figure(figure, self.plot)

    def formulas(self, formulas: Mapping[str, Any], notes: Iterable[str]) -> None:
        from rfasym.symbolic.display import as_text

        layout = "% {}\n\\[ {} \\]\n" if self.latex else "{}:\n    {}\n"
        pieces = [layout.format(name, as_text(each, self.latex)) for name, each in formulas.items()]
        self.text(pieces, notes)

    def text(self, pieces: Iterable[str], notes: Iterable[str]) -> None:
        if self.output is None:
            _print(pieces, for_people=True)
        else:
            with replacing(self.output) as file:
                file.write("".join(pieces).encode())
        for text in (*notes, *without_effect("with `latex`", format=self.format)):
            note(text)
