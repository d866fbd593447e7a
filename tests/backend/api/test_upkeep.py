import os
import stat
import time
from datetime import timedelta
from pathlib import Path
from zipfile import ZipFile

import polars as pl
import pytest
from sqlalchemy import select, update

from tests.backend.api.support import InProcess, finished, investigate, new_config, ok, upload
from yieldminer.runs.models import NodeRun, Run
from yieldminer.server.config import Config
from yieldminer.server.database import Database, all_tables, now
from yieldminer.upkeep import backup, cleaning, copying
from yieldminer_algorithms.errors import InputError

READ = {
    "version": 1,
    "name": "Read",
    "inputs": {"dataset": {"type": "source"}},
    "nodes": [{"id": "read", "type": "read_table", "settings": {"source": {"input": "dataset"}}}],
}


def read_run(client, value):
    asked = {"workflow": READ, "inputs": {"dataset": upload(client, pl.DataFrame({"x": [value, 0]}))}}
    return finished(client, ok(client.post("/api/runs", json=asked))["id"])["id"]


def rows_of(config):
    with (engine := Database(config).engine).connect() as connection:
        tables = all_tables().sorted_tables
        rows = {t.name: connection.execute(select(t).order_by(*t.primary_key)).all() for t in tables}
    engine.dispose()
    return rows


def files_of(config):
    files = [*config.uploads.glob("*/*"), *config.artifacts.iterdir()]
    return {file.relative_to(config.home): file.read_bytes() for file in files}


def age(config):
    for file in [*config.uploads.rglob("*"), *config.artifacts.iterdir()]:
        os.utime(file, (0, time.time() - cleaning.GRACE_SECONDS - 60))


@pytest.fixture(scope="module")
def reviewed(server):
    """A run, and a finding of it that an expert has confirmed."""
    expert = server.client("expert")
    run = investigate(expert, upload(expert, line="kept"))["id"]
    finding = ok(expert.get("/api/findings", params={"run": run, "kind": "cause"}))["items"][0]["id"]
    ok(expert.post(f"/api/findings/{finding}/reviews", json={"verdict": "confirmed", "comment": "Seen on the line."}))
    return run, finding


def test_a_running_servers_backup_restores_to_either_database(server, admin, reviewed, command, monkeypatch, tmp_path):
    config, file = server.services.config, tmp_path / "backup.zip"
    ok(admin.delete(f"/api/runs/{(deleted := read_run(admin, 1))}"))
    monkeypatch.setenv("YIELDMINER_DATABASE_URL", config.url)
    assert command("backup", file, "--home", config.home)[::2] == (0, "")
    for copy in (Config(home=tmp_path / "sqlite", database_url=None), new_config(tmp_path / "same kind")):
        monkeypatch.setenv("YIELDMINER_DATABASE_URL", copy.url)
        assert command("restore", file, "--home", copy.home)[::2] == (0, "")
        assert (rows_of(copy), files_of(copy)) == (rows_of(config), files_of(config))
    assert {stat.S_IMODE(path.stat().st_mode) for path in (file, tmp_path / "sqlite/state.db")} == {0o600}
    with InProcess(copy) as restored:
        (client := restored.client()).headers = admin.headers
        assert ok(client.get(view := f"/api/runs/{reviewed[0]}/view")) == ok(admin.get(view))
        assert read_run(client, 2) > deleted


def test_a_backup_is_of_one_moment_though_datasets_come_and_go(server, admin, monkeypatch, tmp_path):
    config, doomed, copy_table = server.services.config, [upload(admin, line="doomed")], copying._copy_table

    def meanwhile(table, *connections):
        copy_table(table, *connections)
        if table.name == "users":
            read_run(server.client("analyst"), 3)
            while doomed:
                ok(admin.delete(f"/api/datasets/{doomed.pop()}"))
            assert admin.post("/api/cleaning", json={}).status_code == 409

    with monkeypatch.context() as patch:
        patch.setattr(copying, "_copy_table", meanwhile)
        assert backup.back_up(config, tmp_path / "backup.zip") == []
    backup.restore(copy := new_config(tmp_path / "copy"), tmp_path / "backup.zip")
    rows = rows_of(copy)
    assert len(rows["users"]) == len(rows_of(config)["users"]) - 1
    assert all((copy.uploads / dataset.file).exists() for dataset in rows["datasets"])
    assert all((copy.artifacts / f"{node.key}.json").exists() for node in rows["node_runs"] if node.key)


def test_a_lost_upload_is_named_and_does_not_stop_a_backup(server, admin, tmp_path):
    config, dataset = server.services.config, upload(admin, name="lost.csv")
    next(config.uploads.glob("*/lost.csv")).unlink()
    assert [Path(name).name for name in backup.back_up(config, tmp_path / "backup.zip")] == ["lost.csv"]
    ok(admin.delete(f"/api/datasets/{dataset}"))


def test_nothing_is_overwritten_and_a_damaged_backup_leaves_nothing(server, admin, tmp_path):
    config, file, copy = server.services.config, tmp_path / "backup.zip", new_config(tmp_path / "copy")
    with pytest.raises(InputError, match="nothing to back up"):
        backup.back_up(copy, file)
    upload(admin, pl.DataFrame({"a_marked_column": [1]}))
    backup.back_up(config, file)
    with pytest.raises(InputError, match="exists already"):
        backup.back_up(config, file)
    ZipFile(other := tmp_path / "other.zip", "w").close()
    whole = file.read_bytes()
    for damaged in (whole[: len(whole) // 2], whole.replace(b"a_marked", b"A_marked"), other.read_bytes()):
        other.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            backup.restore(copy, other)
    backup.restore(copy, file)
    same_database = Config(home=tmp_path / "new", database_url=copy.url)
    same_folder = Config(home=copy.home, database_url=f"sqlite:///{tmp_path}/new.db")
    for used in (copy, same_database, same_folder):
        with pytest.raises(InputError, match="in use already"):
            backup.restore(used, file)


def test_cleaning_keeps_what_recent_unfinished_and_just_claimed_results_need(server, admin):
    services = server.services
    runs = old, _, unfinished, claimed = [read_run(admin, value) for value in (10, 11, 12, 13)]
    with services.database.writing() as session:
        session.execute(update(Run).where(Run.id.in_(runs)).values(finished=now() - timedelta(29)))
        session.execute(update(Run).where(Run.id.in_([old, claimed])).values(finished=now() - timedelta(31)))
        session.execute(update(Run).filter_by(id=unfinished).values(state="running", finished=None))
        keys = [session.scalar(select(NodeRun.key).filter_by(run_id=run)) for run in (old, claimed)]
    frame = services.store.folder / f"{services.store.frames_of(keys[0]).pop()}.arrow"
    age(services.config)
    services.store.claim(keys[1])
    ok(admin.post("/api/cleaning", json={"days": 30}))
    assert [admin.get(f"/api/runs/{run}/nodes/read/view").status_code for run in runs] == [410, 200, 200, 200]
    assert not frame.exists()
    assert all((services.store.folder / f"{services.store.frames_of(key).pop()}.arrow").exists() for key in keys[1:])
    ok(admin.post(f"/api/runs/{unfinished}/cancel"))


def test_cleaning_removes_strays_once_they_are_old(server, admin):
    config = server.services.config
    upload(admin)
    age(config)
    ok(admin.post("/api/cleaning", json={}))
    before = files_of(config)
    (config.uploads / "orphan").mkdir()
    for stray in (config.uploads / "orphan/line.csv", config.artifacts / "draft.part"):
        stray.write_text("12345")
    assert ok(admin.post("/api/cleaning", json={})) == {"files": 0, "bytes": 0}
    age(config)
    assert ok(admin.post("/api/cleaning", json={})) == {"files": 2, "bytes": 10}
    assert files_of(config) == before


def test_a_claim_in_the_last_instant_saves_an_artifact(server, admin, monkeypatch):
    store, rename = server.services.store, Path.rename
    key = store.save("wanted")
    age(server.services.config)
    monkeypatch.setattr(Path, "rename", lambda file, to: [store.claim(key), rename(file, to)][1])
    ok(admin.post("/api/cleaning", json={}))
    assert store.load(key, str) == "wanted"


def test_cleaning_everything_leaves_a_reviewed_finding_whole(server, admin, reviewed):
    run, finding = reviewed
    paths = f"/api/findings/{finding}", f"/api/findings/{finding}/view"
    before = [ok(admin.get(path)) for path in paths]
    age(server.services.config)
    assert ok(admin.post("/api/cleaning", json={"days": 0}))["files"] > 0
    assert admin.get(f"/api/runs/{run}/view").status_code == 410
    assert [ok(admin.get(path)) for path in paths] == before
