"""The `serve` command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from yieldminer_algorithms.errors import InputError

if TYPE_CHECKING:
    from yieldminer.server.config import Config

Home = Annotated[Path | None, typer.Option(metavar="DIR", help="The state folder. By default ~/.yieldminer.")]


@contextmanager
def opened_state(**options: object) -> Iterator["Config"]:
    """The server's settings. A wrong one, or a database that does not answer, ends the command with one line."""
    from sqlalchemy.exc import ArgumentError, OperationalError

    from yieldminer.server.config import Config
    from yieldminer_workers.config import config_of

    config = config_of(Config, **options)
    try:
        yield config
    except (ArgumentError, OperationalError) as error:
        reason = str(getattr(error, "orig", error)).partition("\n")[0]
        raise InputError(f"The server's database cannot be used: {reason}") from None


def serve(
    home: Home = None,
    port: Annotated[int | None, typer.Option(min=0, max=65_535, help="By default 8000; 0 takes a free one.")] = None,
    host: Annotated[str | None, typer.Option(help="By default 127.0.0.1, which only this machine can reach.")] = None,
) -> None:
    """Start the server, its scheduler and its workers."""
    from yieldminer.server.serving import run_server

    with opened_state(home=home, port=port, host=host) as config:
        run_server(config)
