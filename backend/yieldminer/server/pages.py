"""The pages, which need no sign-in: the browser app and the API's docs."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.middleware.gzip import GZipMiddleware

_STATIC = Path(__file__).with_name("static")
_WEB = Path(__file__).with_name("web")
"""The build of frontend/, which installing makes."""


def add_pages(app: FastAPI) -> None:
    # The package is here for its copy of Swagger UI, since plants are often offline.
    app.mount("/api/static", StaticFiles(directory=_STATIC, packages=[("fastapi_offline", "static")]))

    @app.get("/api/docs", include_in_schema=False)
    def docs() -> FileResponse:
        return FileResponse(_STATIC / "docs.html")

    app.mount("/assets", GZipMiddleware(StaticFiles(directory=_WEB / "assets", check_dir=False), compresslevel=6))
    app.frontend("/", directory=_WEB, check_dir=False)
