"""The `auditor` command. Each subcommand is the function `command` in the module of its name."""

import sys
from importlib import import_module

import typer

from auditor.errors import AuditorError

COMMANDS = (
    "run", "check", "view", "gate", "report", "compare", "export", "demo",
    "inspect", "claims", "calibrate", "merge", "models", "cache",
)  # fmt: skip


def build(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def root() -> None:
        """Find the words of an image caption that the image does not support."""

    for name in names:
        app.command(name)(import_module(f"auditor.cli.{name}").command)
    return app


def main() -> None:
    chosen = tuple(name for name in sys.argv[1:2] if name in COMMANDS)
    try:
        build(chosen or COMMANDS)(prog_name="auditor")
    except AuditorError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
