import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# No deadline: an example that is first to call a kernel pays for compiling it.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    if not (folder := os.environ.get("YIELDMINER_TEST_DATA")):
        pytest.skip("YIELDMINER_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def standalone(tmp_path_factory):
    """A Spark master with two workers, for tests marked `cluster`; needs Java."""
    from tests.cluster.standalone import running_standalone

    with running_standalone(tmp_path_factory.mktemp("spark")) as running:
        yield running


@pytest.fixture(scope="session")
def hdfs(tmp_path_factory):
    """For tests marked `cluster`; needs Java and Maven."""
    from tests.cluster.hadoop import running_hdfs

    with running_hdfs(tmp_path_factory.mktemp("hdfs")) as running:
        yield running
