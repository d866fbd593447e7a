"""The log of a server or a worker: a JSON object a line, on standard error."""

import logging

from pythonjsonlogger.json import JsonFormatter


def log_as_json() -> None:
    names = {"levelname": "level", "name": "logger"}
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter([*names, "message"], rename_fields=names, timestamp="time"))
    logging.basicConfig(handlers=[handler], force=True)
    for package in ("yieldminer", "yieldminer_workers"):
        logging.getLogger(package).setLevel(logging.INFO)
    logging.captureWarnings(True)
