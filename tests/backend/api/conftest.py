import pytest

from tests.backend.api.support import InProcess, new_config


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One server per module, in this process, with real workers. Tests keep apart by using lines of their own."""
    with InProcess(new_config(tmp_path_factory.mktemp("home"))) as running:
        yield running


@pytest.fixture
def analyst(server):
    return server.client("analyst")


@pytest.fixture
def expert(server):
    return server.client("expert")


@pytest.fixture
def admin(server):
    return server.client("admin")
