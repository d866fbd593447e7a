"""Prints the API's description, from which the app's types are generated."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from yieldminer.server.app import create_app
from yieldminer.server.config import Config
from yieldminer.server.services import Services

if __name__ == "__main__":
    with TemporaryDirectory() as home:
        print(json.dumps(create_app(Services.of(Config(home=Path(home), database_url=None))).openapi()))
