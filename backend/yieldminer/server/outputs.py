"""Tables and reports as replies."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import polars as pl
from fastapi.responses import FileResponse, HTMLResponse
from starlette.background import BackgroundTask

from yieldminer.reports.page import render
from yieldminer_workers.tables.writing import write_frame
from yieldminer_workers.views.parts import Part

FileFormat = Literal["csv", "xlsx", "parquet"]


def download(frame: pl.DataFrame, stem: str, kind: FileFormat) -> FileResponse:
    folder = TemporaryDirectory()
    write_frame(frame, path := Path(folder.name, f"download.{kind}"))
    return FileResponse(path, filename=f"{stem}.{kind}", background=BackgroundTask(folder.cleanup))


def report_page(title: str, parts: Sequence[Part]) -> HTMLResponse:
    # The page's scripts get an origin of their own, and so no use of the reader's session.
    return HTMLResponse(render(title, parts), headers={"Content-Security-Policy": "sandbox allow-scripts allow-modals"})
