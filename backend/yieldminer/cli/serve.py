"""The `serve` command."""

from pathlib import Path
from typing import Annotated

import typer

Home = Annotated[Path | None, typer.Option(metavar="DIR", help="The state folder. By default ~/.yieldminer.")]


def serve(
    home: Home = None,
    port: Annotated[int | None, typer.Option(min=0, max=65_535, help="By default 8000; 0 takes a free one.")] = None,
    host: Annotated[str | None, typer.Option(help="By default 127.0.0.1, which only this machine can reach.")] = None,
) -> None:
    """Start the server, its scheduler and its workers."""
    from yieldminer.server.config import config_of
    from yieldminer.server.serving import run_server

    run_server(config_of(home=home, port=port, host=host))
