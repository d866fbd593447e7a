import logging

import pytest

from tests.backend.api.live import Receiver, items, run, trained
from tests.backend.api.support import InProcess, new_config, ok, wait_for
from tests.live import production
from yieldminer.live import webhooks


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(webhooks, "WAITS", (0, 0))
    monkeypatch.setattr(webhooks, "_TICK_SECONDS", 0.05)


def registered(admin, receiver):
    return ok(admin.post("/api/webhooks", json={"name": f"at {receiver.server_port}", "url": receiver.url}))["id"]


def last_error(admin, webhook):
    return next(one["last_error"] or "" for one in items(admin, "/api/webhooks") if one["id"] == webhook)


def test_an_alarm_is_posted_until_it_arrives_and_the_address_stays_secret(admin, caplog):
    caplog.set_level(logging.INFO)
    model, line, _ = trained(admin, 0, template="scrap-rules")
    with Receiver(500, 307) as receiver:
        webhook = registered(admin, receiver)
        run(admin, "monitor", production(1, lots=5), line, model={"model": model})
        wait_for(lambda: len(receiver.messages) == 3 and not last_error(admin, webhook))
        listed = admin.get("/api/webhooks").text
        ok(admin.delete(f"/api/webhooks/{webhook}"))
    first, *repeats = receiver.messages
    assert (repeats, set(receiver.paths)) == ([first, first], {"/hook/s3cret"})
    assert [alarm["finding"] for alarm in first["alarms"]] == [items(admin, "/api/findings", line=line)[0]["id"]]
    assert (first["line"], first["units"][0]["unit"][:3]) == (line, "U1-")
    assert "a webhook failed" in caplog.text
    assert "s3cret" not in listed + repr([vars(record) for record in caplog.records])


def test_an_answer_that_never_ends_is_cut_off_and_the_message_given_up(admin, monkeypatch):
    monkeypatch.setattr(webhooks, "SECONDS", 0.4)
    with Receiver(*[None] * 9) as receiver:
        ok(admin.post(f"/api/webhooks/{(webhook := registered(admin, receiver))}/test"))
        wait_for(lambda: "given up" in last_error(admin, webhook))
        assert "No answer" in last_error(admin, webhook)
        ok(admin.delete(f"/api/webhooks/{webhook}"))
    assert 0 < len(receiver.messages) <= 3


def test_a_message_that_is_under_way_survives_a_restart(tmp_path):
    with Receiver(None) as receiver:
        with InProcess(config := new_config(tmp_path)) as first:
            admin = first.client("admin")
            ok(admin.post(f"/api/webhooks/{registered(admin, receiver)}/test"))
            wait_for(lambda: receiver.messages)
        with InProcess(config):
            wait_for(lambda: len(receiver.messages) == 2)
    assert receiver.messages[0] == receiver.messages[1]


@pytest.mark.parametrize("url", ["s3cret", "ftp://127.0.0.1/s3cret", "http:///s3cret", "http://127.0.0.1:s3cret/"])
def test_a_wrong_address_is_refused_and_not_repeated(admin, url):
    reply = admin.post("/api/webhooks", json={"name": "wrong", "url": url})
    assert (reply.status_code, "s3cret" in reply.text) == (422, False)
