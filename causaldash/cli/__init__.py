"""The command line. This module imports nothing slow, so that ``causaldash --help`` answers at once."""

import atexit
import gc
import importlib
import os
import signal
import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from causaldash.cli.terminal import remedy_lines, tell
from causaldash.core.errors import InputError, is_disk_full

# Their options come from pydantic classes, so each is built only when it is used.
_GENERATED = {
    "read": "Print price files as they are understood, as one clean CSV.",
    "analyze": "Find who leads whom in price files or an example.",
    "studies": "List the dashboard's studies, or export them as files.",
}


@cache
def _imported_command(name: str) -> Callable[..., None]:
    """Imports make objects that all stay, so the garbage collector is spared them, now and at exit."""
    gc.disable()
    try:
        return getattr(importlib.import_module(f"{__name__}.{name}"), name)
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)


class _Commands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name, summary in _GENERATED.items():
            self.add_command(TyperCommand(name, help=summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if name in _GENERATED:
            single = typer.Typer(add_completion=False, rich_markup_mode=None)
            single.command(name)(_imported_command(name))
            command = typer.main.get_command(single)
        return name, command, rest


app = typer.Typer(cls=_Commands, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """See who leads whom among price series, when that changed, and whether it is more than chance.

    With no command, the dashboard opens in your browser.
    """
    if version:
        from importlib import metadata

        print(f"causaldash {metadata.version('causaldash')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        serve()


@app.command()
def serve(
    host: Annotated[
        str, typer.Option(help="0.0.0.0 lets in other machines that have the token.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="The port to listen on.")] = 8050,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Serve the dashboard until Ctrl-C."""
    from causaldash.dashboard import start

    start.serve(host, port, browser)


@app.command()
def clear_cache() -> None:
    """Delete the cached results. Studies stay."""
    from causaldash.runtime.cache import shared_cache

    shared_cache().clear()


def main(arguments: Sequence[str] | None = None) -> None:
    # As an exception, so that unfinished files are removed on the way out.
    earlier_handler = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(arguments, prog_name="causaldash")
    except InputError as error:
        tell(f"Error: {error.message}", *remedy_lines(error.remedies))
        sys.exit(1)
    except MemoryError:
        tell("Error: There is not enough memory. Choose fewer series or dates, or a larger --step.")
        sys.exit(1)
    except OSError as error:
        if not is_disk_full(error):
            raise
        tell(f"Error: Cannot write the output: {error.strerror}. Free some space, or write it elsewhere.")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Or Python tries again as it exits.
        sys.exit(1)
    finally:
        signal.signal(signal.SIGTERM, earlier_handler)
