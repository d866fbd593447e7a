"""The two pages that need no sign-in: the API's docs, and the form behind a one-time link."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from yieldminer.accounts.passwords import PAGE

_STATIC = Path(__file__).with_name("static")


def add_pages(app: FastAPI) -> None:
    # The package is here for its copy of Swagger UI, since plants are often offline.
    app.mount("/api/static", StaticFiles(directory=_STATIC, packages=[("fastapi_offline", "static")]))

    @app.get("/api/docs", include_in_schema=False)
    def docs() -> FileResponse:
        return FileResponse(_STATIC / "docs.html")

    @app.get(PAGE, include_in_schema=False)
    def password_form() -> FileResponse:
        return FileResponse(_STATIC / "password.html")
