"""Real Celery workers on a real Redis."""

import pytest

from tests.backend.api.support import investigate, upload
from tests.cluster.support import running_cluster

pytestmark = pytest.mark.cluster


def test_an_upload_is_investigated_on_workers(tmp_path):
    with running_cluster(tmp_path) as cluster:
        cluster.join("a", "spark", slots=2)
        run = investigate(cluster.admin, upload(cluster.admin))
        assert {node["worker"] for node in run["nodes"] if node["state"] == "succeeded"} == {"a"}
