"""Views, tables and reports as replies."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import polars as pl
from fastapi.responses import FileResponse, HTMLResponse
from pydantic_core import to_jsonable_python
from starlette.background import BackgroundTask

from yieldminer.reports.page import render
from yieldminer.server.schemas import Reply
from yieldminer_workers.tables.writing import write_frame
from yieldminer_workers.views.parts import Grid, Part

FileFormat = Literal["csv", "xlsx", "parquet"]
_MOST_ROWS = 1_000


class View(Reply):
    parts: list[dict[str, Any]]
    """Each has a `type`: heading, text, stats, grid or chart. A grid has its first 1,000 rows, and their `total`."""

    @classmethod
    def of(cls, parts: Sequence[Part]) -> "View":
        def plain(part: Part) -> dict[str, Any]:
            more = {"total": len(part.rows)} if isinstance(part, Grid) else {}
            part = replace(part, rows=part.rows[:_MOST_ROWS]) if isinstance(part, Grid) else part
            return {"type": type(part).__name__.lower(), **to_jsonable_python(part, inf_nan_mode="null"), **more}

        return cls(parts=[plain(part) for part in parts])


def download(frame: pl.DataFrame, stem: str, kind: FileFormat) -> FileResponse:
    folder = TemporaryDirectory()
    write_frame(frame, path := Path(folder.name, f"download.{kind}"))
    return FileResponse(path, filename=f"{stem}.{kind}", background=BackgroundTask(folder.cleanup))


def report_page(title: str, parts: Sequence[Part]) -> HTMLResponse:
    # The page's scripts get an origin of their own, and so no use of the reader's session.
    return HTMLResponse(render(title, parts), headers={"Content-Security-Policy": "sandbox allow-scripts allow-modals"})
