"""The entry point: finds the subcommand, and turns every failure into one line and an exit code."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

import click

import rfasym
from rfasym.core.errors import quoted, suggestion
from rfasym_cli.messages import say

COMMANDS = (
    "curve",
    "predict",
    "lagrangian",
    "activation",
    "derive",
    "simulate",
    "stationary",
    "noise",
    "train",
    "laws",
    "fit",
    "measure",
    "validate",
    "reproduce",
)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            raise click.UsageError(
                f"no command {quoted(cmd_name)}; {suggestion(cmd_name, COMMANDS)}"
            )
        command: click.Command = getattr(import_module(f"rfasym_cli.{cmd_name}"), cmd_name)
        return command


@click.group(
    cls=_LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(rfasym.__version__, prog_name="rfasym", message="%(prog)s %(version)s")
@click.pass_context
def rfasym_command(context: click.Context) -> None:
    """Exact answers about random feature regression.

    Start with: rfasym curve --psi2 1..100

    Numbers take ranges: 3, inf, 1,2,5, 1..100:25 (25 even points) or 1..1e6:log61. Commands print
    an aligned table on a terminal and CSV into a pipe; notes go to standard error.
    """
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


def _fail(message: str, code: int) -> int:
    say("rfasym", message)
    return code


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        code = rfasym_command.main(arguments, prog_name="rfasym", standalone_mode=False)
        sys.stdout.flush()
    except rfasym.InputError as error:
        return _fail(str(error), 2)
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "rfasym"
        return _fail(f"{error.format_message()} (see '{path} --help')", 2)
    except (click.Abort, KeyboardInterrupt):
        return _fail("interrupted", 130)
    except MemoryError:
        return _fail("out of memory; ask for fewer points or smaller sizes", 2)
    except OSError as error:
        # Python flushes standard output once more at exit, which would fail in the same way.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141 if isinstance(error, BrokenPipeError) else _fail(str(error), 2)
    return int(code or 0)
