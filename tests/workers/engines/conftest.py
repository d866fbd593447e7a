from contextlib import closing

import pytest

from yieldminer_workers.config import WorkerConfig
from yieldminer_workers.engines import spark as sessions
from yieldminer_workers.store import ArtifactStore


@pytest.fixture(scope="module")
def spark(standalone, tmp_path_factory):
    """One session for a module: executors take longer to start than most tests."""
    config = WorkerConfig(spark_block_mb=0.15, **standalone.settings())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sessions, "TURN_SECONDS", 3_600)
        patch.setattr(sessions, "IDLE_SECONDS", 3_600)
        with closing(sessions.Spark(config, ArtifactStore(tmp_path_factory.mktemp("store")))) as session:
            yield session
