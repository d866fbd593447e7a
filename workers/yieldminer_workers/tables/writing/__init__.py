"""Writing rows to a file or a database table: all of them, or none."""

from yieldminer_workers.tables.writing.files import write_frame

__all__ = ["write_frame"]
