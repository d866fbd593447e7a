from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import count

import pytest
from fastapi import HTTPException
from sqlalchemy import select

from tests.backend.api.support import InProcess, new_config, ok
from yieldminer.accounts import service
from yieldminer.accounts.access import COOKIE
from yieldminer.accounts.models import Token, User
from yieldminer.accounts.passwords import first_admin_link, set_password
from yieldminer.accounts.throttle import PER_ADDRESS, PER_NAME, WINDOW_SECONDS, Throttle
from yieldminer.server.database import now

PASSWORD, OTHER = "a long enough phrase", "another long phrase"
_numbers = count()


def invite(admin, role="analyst"):
    return ok(admin.post("/api/users", json={"name": f"user {next(_numbers)}", "role": role}))


def use_link(client, link, password=PASSWORD):
    return client.post("/api/password", json={"secret": link.partition("#")[2], "password": password})


def sign_in(client, user, password=PASSWORD, **options):
    return client.post("/api/session", json={"name": user["name"], "password": password}, **options)


def who(client, token=None):
    return client.get("/api/session", headers={"Authorization": f"Bearer {token}"} if token else {})


@pytest.fixture
def browser(server):
    return server.client()


@pytest.fixture
def user(admin, browser):
    """Signed in at `browser`."""
    return ok(use_link(browser, invite(admin)["link"]))


@pytest.fixture
def unused(tmp_path):
    """A server of its own with no users, and no scheduler."""
    server = InProcess(new_config(tmp_path))
    yield server
    server.services.database.engine.dispose()


def test_a_link_sets_a_password_once_and_a_new_link_replaces_it(admin, browser):
    user = invite(admin)
    assert sign_in(browser, user, "").status_code == 401
    link = ok(admin.post(f"/api/users/{user['id']}/link"))["link"]
    assert use_link(browser, user["link"]).status_code == 403
    short = use_link(browser, link, "tiny-word")
    assert short.status_code == 422
    assert "tiny-word" not in short.text
    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(lambda _: use_link(browser, link).status_code, range(3))) == [200, 403, 403]
    assert ok(who(browser))["name"] == user["name"]


def test_secrets_are_stored_hashed_and_each_works_only_as_its_own_kind(server, admin, browser, user):
    link = invite(admin)["link"].partition("#")[2]
    cookie, token = browser.cookies[COOKIE], ok(browser.post("/api/tokens", json={"name": "etl"}))["token"]
    with server.services.database.reading() as session:
        stored = str([session.execute(select(model.__table__)).all() for model in (User, Token)])
    assert "$argon2id$" in stored
    assert not [secret for secret in (link, cookie, token, PASSWORD) if secret in stored]
    assert [who(browser, secret).status_code for secret in (link, cookie, token)] == [401, 401, 200]
    assert [use_link(browser, f"#{secret}").status_code for secret in (cookie, token)] == [403, 403]


def test_sessions_links_and_dated_tokens_expire(monkeypatch, admin, browser, user):
    link, token = invite(admin)["link"], ok(browser.post("/api/tokens", json={"name": "a", "days": 1}))["token"]
    for hours, answers in ((11, [200, 200]), (13, [401, 200]), (49, [401, 401])):
        monkeypatch.setattr(service, "now", lambda hours=hours: now() + timedelta(hours=hours))
        assert [who(browser).status_code, who(browser, token).status_code] == answers
    assert use_link(browser, link).status_code == 403
    assert who(admin).status_code == 200


def test_the_cookie_is_guarded_and_signing_out_ends_it_on_the_server(browser, user):
    plain = sign_in(browser, user).headers["set-cookie"].lower()
    assert ("httponly" in plain, "samesite=strict" in plain, "secure" in plain) == (True, True, False)
    cookie = browser.cookies[COOKIE]
    ok(browser.delete("/api/session"))
    assert COOKIE not in browser.cookies
    assert browser.get("/api/session", headers={"Cookie": f"{COOKIE}={cookie}"}).status_code == 401
    assert "; Secure" in sign_in(browser, user, headers={"Origin": "https://127.0.0.1"}).headers["set-cookie"]


def test_only_the_servers_own_pages_can_use_the_cookie_for_a_change(browser, user):
    def create(headers):
        return browser.post("/api/tokens", json={"name": "a"}, headers=headers).status_code

    for foreign in ({"Origin": "http://127.0.0.1:9"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert (create(foreign), sign_in(browser, user, headers=foreign).status_code) == (403, 403)
    assert [create({"Origin": "http://127.0.0.1"}), create({"Sec-Fetch-Site": "same-origin"})] == [201, 201]


def test_a_new_password_needs_the_old_and_ends_other_sessions(server, browser, user):
    ok(sign_in(elsewhere := server.client(), user))
    assert browser.put("/api/password", json={"current": OTHER, "password": OTHER}).status_code == 403
    ok(browser.put("/api/password", json={"current": PASSWORD, "password": OTHER}))
    assert [who(browser).status_code, who(elsewhere).status_code] == [200, 401]
    assert [sign_in(elsewhere, user, given).status_code for given in (PASSWORD, OTHER)] == [401, 200]


def test_guesses_are_throttled_also_when_sent_at_once(admin, browser, user):
    assert sign_in(browser, {"name": "nobody"}).json() == sign_in(browser, user, OTHER).json()
    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(lambda _: sign_in(browser, user, OTHER).status_code, range(8))) == [401] * 4 + [429] * 4
    assert 0 < int(sign_in(browser, user).headers["Retry-After"]) <= WINDOW_SECONDS
    ok(use_link(browser, ok(admin.post(f"/api/users/{user['id']}/link"))["link"]))
    ok(sign_in(browser, user))


@pytest.mark.parametrize(
    ("most", "pair"),
    [(5, lambda n: ("a", "here")), (PER_NAME, lambda n: ("a", str(n))), (PER_ADDRESS, lambda n: (str(n), "here"))],
)
def test_each_limit_spares_others_and_lifts_with_time(most, pair):
    throttle = Throttle(lambda: time)
    time = 0
    for number in range(most):
        throttle.admit(*pair(number))
    time = WINDOW_SECONDS - 1
    with pytest.raises(HTTPException, match="429"):
        throttle.admit(*pair(most))
    throttle.admit("b", "there")
    time = WINDOW_SECONDS
    throttle.admit(*pair(most))


def test_tokens_are_listed_by_name_and_revoked_by_their_owner_or_an_admin(admin, analyst, expert):
    first, second = (ok(analyst.post("/api/tokens", json={"name": name})) for name in ("etl", "mes"))
    listed = analyst.get("/api/tokens")
    assert [token["name"] for token in ok(listed)["items"]] == ["mes", "etl", "command line"]
    assert "ym_" not in listed.text
    assert second["id"] in [token["id"] for token in ok(admin.get("/api/tokens"))["items"]]
    assert expert.delete(f"/api/tokens/{first['id']}").status_code == 403
    for token, client in ((first, analyst), (second, admin)):
        assert who(client, token["token"]).status_code == 200
        ok(client.delete(f"/api/tokens/{token['id']}"))
        assert who(client, token["token"]).status_code == 401


def test_a_role_changes_at_once_and_disabling_revokes_everything(admin, browser, user):
    token, path = ok(browser.post("/api/tokens", json={"name": "a"}))["token"], f"/api/users/{user['id']}"
    ok(admin.patch(path, json={"role": "viewer"}))
    assert ok(who(browser, token))["role"] == "viewer"
    ok(admin.patch(path, json={"disabled": True}))
    assert [sign_in(browser, user).status_code, admin.post(f"{path}/link").status_code] == [401, 422]
    ok(admin.patch(path, json={"disabled": False}))
    assert [who(browser).status_code, who(browser, token).status_code] == [401, 401]
    assert ok(sign_in(browser, user))["role"] == "viewer"


def test_names_are_unique_and_printable(admin):
    names = invite(admin)["name"], " padded", "two\nlines"
    assert [admin.post("/api/users", json={"name": n, "role": "viewer"}).status_code for n in names] == [409, 422, 422]


def test_the_last_admin_who_can_sign_in_stays(unused):
    admin = unused.client("admin")
    second, path = invite(admin, "admin"), f"/api/users/{ok(who(admin))['id']}"
    for change in ({"role": "expert"}, {"disabled": True}):
        assert admin.patch(path, json=change).status_code == 409
    ok(use_link(unused.client(), second["link"]))
    assert ok(admin.patch(path, json={"role": "expert"}))["role"] == "expert"


def test_the_first_admins_link_is_renewed_until_any_admin_has_a_password(unused):
    def start():
        with unused.services.database.writing() as session:
            return first_admin_link(session, "http://127.0.0.1")

    with unused.services.database.writing() as session:
        set_password(session, service.add_user(session, "admin", "viewer"), "a hash")
    (user, old), (same, link), browser = start(), start(), unused.client()
    assert (user.name, user.role, user.id) == ("admin1", "admin", same.id)
    assert use_link(browser, old).status_code == 403
    ok(use_link(browser, invite(unused.client("admin"), "admin")["link"]))
    assert start() is None
    assert use_link(browser, link).status_code == 403
