"""What experts have said of a line, as the input of its next run."""

from typing import Any

from sqlalchemy.orm import Session


def frozen(session: Session, line: str) -> dict[str, Any]:
    return {}
