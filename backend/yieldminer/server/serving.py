"""Starts the server."""

import socket

import uvicorn

from yieldminer.server.app import create_app
from yieldminer.server.config import Config
from yieldminer.server.services import Services


def run_server(config: Config) -> None:
    services = Services.of(config)
    listener = socket.create_server((config.host, config.port))
    print(f"Yieldminer is at http://{config.host}:{listener.getsockname()[1]}", flush=True)
    options = uvicorn.Config(create_app(services), log_level="warning", timeout_graceful_shutdown=3)
    uvicorn.Server(options).run([listener])
