"""Uploading and exploring datasets."""

from datetime import datetime

from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from yieldminer.accounts.access import Analyst
from yieldminer.datasets.models import DEFAULT_LINE
from yieldminer.datasets.uploads import keep_upload
from yieldminer.server.schemas import Reply
from yieldminer.server.services import Shared
from yieldminer_algorithms.errors import InputError

router = APIRouter(prefix="/datasets")

_TEXT = {"type": "string", "maxLength": 200}
_FORM = {
    "type": "object",
    "required": ["file"],
    "properties": {"file": {"type": "string", "format": "binary"}, "line": _TEXT, "name": _TEXT},
}


class DatasetReply(Reply):
    id: int
    created: datetime
    line: str
    name: str
    version: int
    size: int
    digest: str


# The form is parsed by hand: declared fields would be read, to disk, before the caller is known.
@router.post(
    "", status_code=201, openapi_extra={"requestBody": {"content": {"multipart/form-data": {"schema": _FORM}}}}
)
async def upload_dataset(request: Request, user: Analyst, services: Shared) -> DatasetReply:
    """Another upload with the same line and name (by default the file's) is the next version."""
    async with request.form(max_files=1, max_fields=10) as form:
        if not isinstance(file := form.get("file"), UploadFile):
            raise InputError("Send the file as the multipart field 'file'.")
        filename = file.filename or "upload"
        name, line = str(form.get("name") or filename).strip(), str(form.get("line") or "").strip() or DEFAULT_LINE
        if max(len(name), len(line)) > _TEXT["maxLength"]:  # type: ignore[operator]
            raise InputError(f"A name or line may have {_TEXT['maxLength']} characters.")
        dataset = await run_in_threadpool(keep_upload, services, user, file.file, filename, name, line)
    return DatasetReply.model_validate(dataset)
