"""HDFS as a source, a destination and a store. What the same files give on the local disk is the reference."""

import glob
import gzip
import io
import re
import socket
import zipfile
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from yieldminer_algorithms.errors import InputError
from yieldminer_workers.execution.messages import Artifact, Task
from yieldminer_workers.execution.perform import Performer
from yieldminer_workers.files import HdfsError, place_of, webhdfs
from yieldminer_workers.store import ArtifactStore
from yieldminer_workers.tables.reading import limits, read_batches, read_table
from yieldminer_workers.tables.table import Table
from yieldminer_workers.tables.writing import write_frame

pytestmark = pytest.mark.cluster

FRAME = pl.DataFrame({"unit": ["00417", "12E345", "=A1"], "heat": [1.5, None, 3.25]})
ODD_NAME = "a b+c%2F;d#e&f=[1]é.csv"


def packed(write):
    write(content := io.BytesIO())
    return content.getvalue()


def zipped(content):
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", "x\n1\n")
        archive.writestr("b.csv", "x\n2\n")


@pytest.fixture(scope="module")
def twins(hdfs, tmp_path_factory):
    """The same files in both places."""
    local, remote = tmp_path_factory.mktemp("files"), hdfs.new_folder()
    files = {
        "line.csv": "unit;Wärme\n00417;1,5\n00418;2,5\n".encode("cp1252"),
        "line.parquet": packed(FRAME.write_parquet),
        "line.xlsx": packed(FRAME.write_excel),
        "line.jsonl": packed(FRAME.write_ndjson),
        "line.csv.gz": gzip.compress(packed(FRAME.write_csv)),
        "line.zip": packed(zipped),
        "cut.parquet": packed(FRAME.write_parquet)[:-20],
        ODD_NAME: b"x\n7\n",
        "days/day10.csv": b"x\n10\n",
        "days/day2.csv": b"x\n2\n",
        "days/day3.csv": b"",
        "days/late/day11.csv": b"x\n11\n",
        "days/.draft/day0.csv": b"x\n0\n",
        "days/_SUCCESS": b"",
        "days/_temporary/day2.csv": b"x\n2\n",
        "days/day4.csv._COPYING_": b"x\n4",
        "days/photo.png": b"\x89PNG",
    }
    for name, content in files.items():
        (local / name).parent.mkdir(exist_ok=True)
        (local / name).write_bytes(content)
        with (local / name).open("rb") as file:
            (place_of(hdfs.location(remote)) / name).publish(file, mode=0o644, overwrite=False)
    return local, remote


@pytest.mark.parametrize(
    "name",
    [
        *(f"line.{kind}" for kind in ("csv", "parquet", "xlsx", "jsonl", "csv.gz", "zip")),
        *(ODD_NAME, "days", "days/day?.csv", "days/**/day*.csv", "*/late/*"),
    ],
)
def test_files_folders_and_patterns_read_as_they_do_locally(hdfs, twins, name):
    expected, found = read_table(f"{twins[0]}/{name}"), read_table(hdfs.location(f"{twins[1]}/{name}"))
    assert found.frame.height
    assert (found.frame.rows(), found.columns, found.notes) == (expected.frame.rows(), expected.columns, expected.notes)


def test_files_that_hadoop_is_still_writing_are_left_out(hdfs, twins):
    for name, rows in (("days", [2, 10, 11]), ("days/day*", [2, 10]), ("days/**/*.csv", [2, 10, 11])):
        assert read_table(hdfs.location(f"{twins[1]}/{name}")).frame["x"].to_list() == rows


@pytest.mark.parametrize("pattern", ["*", "**", "**/*", "days/**", "days/.*/*", "**/day[12]*", "*/*/*", "line.csv/*"])
def test_a_pattern_matches_the_files_that_a_shell_would(hdfs, twins, pattern):
    local, folder = twins[0], place_of(hdfs.location(twins[1]))
    expected = [name for name in glob.glob(pattern, root_dir=local, recursive=True) if (local / name).is_file()]  # noqa: PTH207
    found = [str(file.relative_to(folder)) for file in folder.glob(pattern, hidden=False) if file.is_file()]
    assert sorted(found) == sorted(expected)


def test_a_file_of_many_requests_reads_whole_and_in_batches(hdfs, monkeypatch):
    monkeypatch.setattr(webhdfs, "_READ_AHEAD", 50_000)
    # Parquet is not held to the limit of files that must be unpacked into memory.
    monkeypatch.setattr(limits, "MAX_WHOLE_BYTES", 1_000)
    frame = pl.select(x=pl.int_range(50_000).hash(1) // 4).cast(pl.Int64) % 10**9
    for kind in ("csv", "parquet"):
        write_frame(frame, place_of(location := hdfs.location(f"{hdfs.new_folder()}/log.{kind}")))
        assert read_table(location).frame.equals(frame)
        assert pl.concat(batch.frame for batch in read_batches(location)).equals(frame)


def test_a_file_replaced_while_it_is_read_is_not_half_of_each(hdfs, monkeypatch):
    monkeypatch.setattr(webhdfs, "_READ_AHEAD", 100)
    file = place_of(hdfs.location(f"{hdfs.new_folder()}/a"))
    file.publish(io.BytesIO(b"a" * 200_000), mode=0o644, overwrite=True)
    with file.open("rb") as stream:
        assert stream.read(1) == b"a"
        file.publish(io.BytesIO(b"b" * 200_000), mode=0o644, overwrite=True)
        with pytest.raises(FileNotFoundError, match="replaced"):
            stream.read()


def test_what_cannot_be_read_is_told_in_one_line(hdfs, twins):
    locked = hdfs.new_folder()
    for path in (f"{locked}/a.csv", f"{locked}/shut/b.csv"):
        hdfs.files.pipe_file(path, b"x\n1\n")
    hdfs.files.chmod(f"{locked}/a.csv", "600")
    hdfs.files.chmod(f"{locked}/shut", "700")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for location, message in {
            hdfs.location(f"{twins[1]}/lime.csv"): "Did you mean 'line.csv'",
            hdfs.location("/nowhere/at/all.csv"): "There is no file",
            hdfs.location(f"{twins[1]}/cut.parquet"): "cut.parquet is damaged",
            hdfs.location(f"{locked}/a.csv", "guest"): "a.csv may not be read",
            hdfs.location(f"{locked}/shut", "guest"): "may not be read",
            f"hdfs://me:hunter2@127.0.0.1/a.csv?web={closed.getsockname()[1]}": "does not answer",
            f"{hdfs.native('/a.csv')}?web={hdfs.port}": "HTTP status 404",
        }.items():
            with pytest.raises(InputError, match=message) as refusal:
                read_table(location)
            assert not re.search("\n|hunter2", str(refusal.value))


def test_a_gateway_gets_the_password_in_a_header_only():
    with socket.create_server(("127.0.0.1", 0)) as gateway, ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read_table, f"hdfs://me:hun%40ter2@127.0.0.1/a.csv?web={gateway.getsockname()[1]}")
        with gateway.accept()[0] as caller:
            request = caller.recv(10_000)
            caller.sendall(b"HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n")
        assert "may not be read" in str(reading.exception())
    assert b"Authorization: Basic " + b64encode(b"me:hun@ter2") in request
    assert b"ter2" not in request


def test_a_silent_server_is_given_up_on(monkeypatch):
    monkeypatch.setattr(webhdfs, "TIMEOUTS", (5, 0.2))
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(InputError, match="does not answer"):
        read_table(f"hdfs://127.0.0.1/a.csv?web={silent.getsockname()[1]}")


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
def test_a_written_file_replaces_the_old_one_and_keeps_its_rights(hdfs, tmp_path, kind):
    hdfs.files.pipe_file(path := f"{(folder := hdfs.new_folder())}/out.{kind}", b"old")
    hdfs.files.chmod(path, "640")
    write_frame(FRAME, place_of(hdfs.location(path)))
    write_frame(FRAME, local := tmp_path / f"out.{kind}")
    assert read_table(hdfs.location(path)).frame.equals(read_table(str(local)).frame)
    assert [(file["name"], file["permission"]) for file in hdfs.files.ls(folder, detail=True)] == [(path, "640")]


def test_a_failed_write_leaves_the_old_file_and_no_draft(hdfs):
    hdfs.files.pipe_file(path := f"{(folder := hdfs.new_folder())}/out.csv", b"old")
    with pytest.raises(InputError, match="denies this user"):
        write_frame(FRAME, place_of(hdfs.location(path, "guest")))
    hdfs.files._call("SETQUOTA", "put", folder, storagespacequota=1_000)
    with pytest.raises(InputError, match="quota"):
        write_frame(FRAME, place_of(hdfs.location(path)))
    assert (hdfs.files.ls(folder), hdfs.files.cat_file(path)) == ([path], b"old")


def test_workers_that_publish_one_artifact_at_once_leave_it_whole_and_private(hdfs, tmp_path):
    location, table = hdfs.location(folder := f"{hdfs.new_folder()}/store"), Table.of(FRAME, None, "A note.")

    def publish_and_load(_):
        key = ArtifactStore(place_of(location)).save(table)
        return key, ArtifactStore(place_of(location)).load(key, Table)

    with ThreadPoolExecutor(6) as pool:
        keys, tables = zip(*pool.map(publish_and_load, range(6)), strict=True)
    assert set(keys) == {ArtifactStore(tmp_path).save(table)}
    assert all(found.frame.equals(FRAME) and found.notes == table.notes for found in tables)
    stored = {file["pathSuffix"]: file["permission"] for file in hdfs.files.ls(folder, detail=True)}
    assert stored == {file.name: "600" for file in tmp_path.iterdir()}
    store = ArtifactStore(place_of(location))
    assert (store.claim(keys[0]), store.claim("absent"), "absent" in store) == (True, False, False)


def test_a_store_that_is_down_is_not_taken_for_an_empty_one():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        store = ArtifactStore(place_of(f"hdfs://127.0.0.1/store?web={closed.getsockname()[1]}"))
        for ask in (store.claim, store.__contains__, store.save):
            with pytest.raises(HdfsError, match="does not answer"):
                ask("key")
        task = Task("1", "profile", {}, {"table": [Artifact("key", "read_table")]}, None, 0, 60, 10**10)
        assert "The artifact store cannot be used" in Performer(store).perform(task, print).message
