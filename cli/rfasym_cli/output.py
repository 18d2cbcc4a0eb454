"""Where a command's table goes."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import click

from rfasym import InputError, Table
from rfasym.io.atomic import check_writable
from rfasym.io.files import FORMATS, format_of, render
from rfasym.plots import canvas
from rfasym_cli.messages import note
from rfasym_cli.options import Decorator, given


def emit(table: Table, format: str | None, output: str | None) -> None:
    if output is None:
        for piece in render(table, format or ("table" if sys.stdout.isatty() else "csv")):
            sys.stdout.buffer.write(piece.encode())
        sys.stdout.flush()
    else:
        table.save(output, format)
    for text in table.notes:
        note(text)


def prints_table(
    *, plots: bool = True, needs_sweep: bool = True, then: Callable[[Table], None] | None = None
) -> Decorator:
    """Gives a function that returns a table the flags --format, -o and --plot."""

    def decorate(compute: Callable[..., Table | None]) -> Callable[..., Any]:
        @functools.wraps(compute)
        def run(
            format: str | None, output: str | None, plot: str | None = None, **rest: Any
        ) -> None:
            if output is not None:
                check_writable(output)
                format_of(output, format)
            if plot is not None:
                canvas.check_picture_path(plot)
                if needs_sweep and not any("," in str(v) or ".." in str(v) for v in rest.values()):
                    raise InputError(canvas.NOTHING_SWEPT)
            table = compute(**given(rest))
            if table is None:
                return
            emit(table, format, output)
            if plot is not None:
                figure = canvas.new_figure()
                table.plot(figure.subplots())
                canvas.save_figure(figure, plot)
            if then is not None:
                then(table)

        choice = click.Choice(FORMATS, case_sensitive=False)
        flags = [
            click.option("--format", type=choice, help="[default: table, or csv into a pipe]"),
            click.option("-o", "--output", metavar="FILE", help="Write a .csv, .json or .txt."),
            click.option("--plot", metavar="FILE", help="Draw a .png, .pdf or .svg."),
        ]
        for add_flag in reversed(flags if plots else flags[:2]):
            add_flag(run)
        return run

    return decorate


def print_formulas(formulas: dict[str, Any], latex: bool) -> None:
    from rfasym.symbolic.display import as_text

    for name, formula in formulas.items():
        written = as_text(formula, latex)
        click.echo(f"% {name}\n\\[ {written} \\]" if latex else f"{name}:\n    {written}")
