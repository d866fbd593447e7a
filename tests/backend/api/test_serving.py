import json
import re

import httpx2
import pytest
from sqlalchemy import make_url

from tests.backend.api.support import Real, new_config, ok, wait_for

PASSWORD = "a long enough phrase"


@pytest.fixture
def config(tmp_path, monkeypatch):
    """Also what commands in this process find in their environment."""
    config = new_config(tmp_path / "home", slots=1)
    monkeypatch.setenv("YIELDMINER_DATABASE_URL", config.url)
    return config


def first_link(real):
    return re.search(r"http://\S+#\S+", real.process.stdout.readline())[0]


def set_password(client, link):
    return ok(client.post("/api/password", json={"secret": link.strip().partition("#")[2], "password": PASSWORD}))


def test_users_and_tokens_are_made_before_the_first_start_and_during_it(command, config):
    home = "--home", config.home
    code, early, _ = command("user", "add", "chief", "--role", "admin", *home)
    token = command("token", "create", "chief", *home)[1]
    assert (code, bool(re.fullmatch(r"ym_\S+\n", token))) == (0, True)
    assert "role is admin" in command("user", "add", "chief", "--role", "viewer", *home)[2]
    assert command("token", "create", "nobody", *home)[:2] == (1, "")
    with Real(config) as real, httpx2.Client(base_url=real.url, trust_env=False) as client:
        assert first_link(real).startswith(f"{real.url}/set-password#")
        assert ok(client.get("/api/session", headers={"Authorization": f"Bearer {token.strip()}"}))["name"] == "chief"
        late = command("user", "add", "night shift", "--role", "expert", *home)[1]
        assert late.startswith(real.url)
        assert [set_password(client, link)["role"] for link in (early, late)] == ["admin", "expert"]


def test_one_server_at_a_time_with_json_logs_and_a_link_until_it_is_used(command, config, tmp_path):
    with Real(config) as real, httpx2.Client(base_url=real.url, trust_env=False) as client:
        assert set_password(client, link := first_link(real))["name"] == "admin"
        for home in (config.home, tmp_path / "same database"):
            code, out, err = command("serve", "--home", home, "--port", real.port)
            assert (code, out) == (1, "")
            assert re.fullmatch(r"Error: Another Yieldminer server is using .*\n", err)
        real.kill()
        real.start().process.terminate()
        assert real.process.stdout.read() == ""
    text = (tmp_path / "home.log").read_text()
    entry = next(entry for entry in map(json.loads, text.splitlines()) if entry["message"] == "signed in")
    assert (entry["level"], entry["user"], entry["time"][-6:]) == ("INFO", "admin", "+00:00")
    assert PASSWORD not in text
    assert link.partition("#")[2] not in text


@pytest.mark.cluster
@pytest.mark.parametrize("database_kind", ["postgresql"], indirect=True)
def test_a_server_takes_a_lost_database_lock_again(config):
    holders = (
        "SELECT pid FROM pg_locks JOIN pg_database d ON d.oid = database "
        f"WHERE locktype = 'advisory' AND datname = '{make_url(config.url).database}'"
    )
    with Real(config) as real, real.database.engine.connect() as connection:
        first = connection.exec_driver_sql(holders).scalar_one()
        connection.exec_driver_sql(f"SELECT pg_terminate_backend({first})")
        wait_for(lambda: connection.exec_driver_sql(holders).scalar() not in (None, first), 20)
        assert real.process.poll() is None


@pytest.mark.parametrize(("name", "value"), [("SLOTS", "0"), ("DATABASE_URL", "plant:hidden@nowhere")])
def test_a_wrong_setting_is_one_line(command, monkeypatch, tmp_path, name, value):
    monkeypatch.setenv(f"YIELDMINER_{name}", value)
    code, _, err = command("token", "create", "chief", "--home", tmp_path)
    assert (code, err.count("\n"), "hidden" in err) == (1, 1, False)


def test_pages_name_only_files_that_the_server_has_and_every_reply_has_safe_headers(server):
    stranger = server.client()
    pages = [stranger.get(path, headers={"Accept": "text/html"}) for path in ("/api/docs", "/set-password")]
    named = {path for page in pages for path in re.findall(r'(?:src|href)="(?!data:)(.*?)"', page.text)}
    assert "/api/static/swagger-ui-bundle.js" in named
    assert all(path.startswith("/") and stranger.get(path).is_success for path in named)
    for reply in (*pages, stranger.get("/api/runs"), stranger.get("/nothing")):
        assert reply.headers["Content-Security-Policy"].startswith("default-src 'self'")
        assert (reply.headers["X-Content-Type-Options"], reply.headers["Cache-Control"]) == ("nosniff", "no-store")
