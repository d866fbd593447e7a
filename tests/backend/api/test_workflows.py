import json
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from jsonschema_rs import validator_for

from tests.backend.api.support import finished, ok, upload
from yieldminer_algorithms.errors import InputError
from yieldminer_workers.tables.table import NO_TARGET, Table
from yieldminer_workers.workflow.document import load, templates
from yieldminer_workers.workflow.library import node_types
from yieldminer_workers.workflow.node import Context

FRAME = pl.DataFrame({"temp": range(40), "tool": ["A", "B"] * 20, "grade": ["ok", "ok", "ok", "scrap"] * 10})


def step(name, kind, /, **settings):
    return {"id": name, "type": kind, "settings": settings}


def document(*nodes, edges=(), **inputs):
    """A reading step and `nodes`, linked by edges such as "read a port"."""
    return {
        "version": 1,
        "name": "Mine",
        "inputs": {"dataset": {"type": "source"}, **inputs},
        "nodes": [step("read", "read_table", source={"input": "dataset"}), *nodes],
        "edges": [dict(zip(("from", "to", "port"), edge.split(), strict=False)) for edge in edges],
    }


def filtering(condition):
    return document(step("some", "filter", condition=condition), edges=["read some"])


def create(client, draft):
    return f"/api/workflows/{ok(client.post('/api/workflows', json={'draft': draft}))['id']}"


def validate(client, draft, params=None, **inputs):
    return ok(client.post("/api/workflows/validate", json={"draft": draft, "inputs": inputs}, params=params))


def problems(client, draft, **inputs):
    return [(problem["node"], problem["message"]) for problem in validate(client, draft, **inputs)["problems"]]


def test_the_catalogue_tells_which_links_and_settings_are_valid(analyst):
    nodes = {node["name"]: node for node in ok(analyst.get("/api/nodes"))["items"]}
    assert nodes.keys() == node_types().keys()
    assert all(node["description"] and all(port["accepts"] for port in node["ports"]) for node in nodes.values())
    assert nodes["mrmr"]["output"] in nodes["top_k"]["ports"][0]["accepts"]
    assert nodes["read_table"]["output"] not in nodes["top_k"]["ports"][0]["accepts"]
    assert (nodes["choice"]["passes_on"], nodes["mrmr"]["passes_on"]) == (True, False)
    assert nodes["outcome"]["settings"]["properties"]["target"]["format"] == "column"
    forms = {name: validator_for(node["settings"]) for name, node in nodes.items()}
    assert (forms["mrmr"].is_valid({"k": 3}), forms["mrmr"].is_valid({"k": 0})) == (True, False)


def test_every_template_is_served_and_is_valid_without_inputs(analyst):
    listed = ok(analyst.get("/api/templates"))["items"]
    assert sorted(item["template"] for item in listed) == sorted(templates())
    assert listed[0]["template"] == "root-cause"
    for item in listed:
        assert problems(analyst, ok(analyst.get(f"/api/templates/{item['template']}"))) == []
    assert "Did you mean 'cube'" in analyst.get("/api/templates/cub").json()["error"]["message"]


def test_an_unfinished_draft_is_kept_but_not_published(analyst):
    draft = {"nodes": [{"id": "a"}], "layout": {"a": [10, 20]}}
    workflow = create(analyst, draft)
    assert ok(analyst.get(workflow)).items() >= {"draft": draft, "name": "Untitled", "version": None}.items()
    refused = analyst.post(f"{workflow}/versions", json={"revision": 1})
    assert refused.status_code == 422
    assert {"place": "a", "message": "nodes.0.type: Field required."} in refused.json()["error"]["details"]


def test_an_edit_of_an_older_draft_is_a_conflict(analyst):
    workflow = create(analyst, document())
    assert ok(analyst.put(workflow, json={"revision": 1, "draft": document() | {"name": "First"}}))["revision"] == 2
    assert analyst.put(workflow, json={"revision": 1, "draft": {"name": "Second"}}).status_code == 409
    assert analyst.post(f"{workflow}/versions", json={"revision": 1}).status_code == 409
    assert [item["name"] for item in ok(analyst.get("/api/workflows", params={"search": "firs"}))["items"]] == ["First"]


def test_of_saves_at_once_exactly_one_wins(analyst):
    workflow = create(analyst, document())

    def save(revision, name):
        return analyst.put(workflow, json={"revision": revision, "draft": document() | {"name": name}}).status_code

    with ThreadPoolExecutor(8) as pool:
        for revision in range(1, 6):
            names = [f"{revision}-{n}" for n in range(8)]
            statuses = list(pool.map(save, [revision] * 8, names))
            assert sorted(statuses) == [200] + [409] * 7
            assert ok(analyst.get(workflow))["name"] == names[statuses.index(200)]
        published = pool.map(lambda _: ok(analyst.post(f"{workflow}/versions", json={"revision": 6})), range(8))
        assert {version["number"] for version in published} == {1}


def test_a_version_never_changes_and_its_run_outlives_it(analyst):
    workflow, dataset = create(analyst, filtering("temp < 10")), upload(analyst, FRAME)
    ok(analyst.post(f"{workflow}/versions", json={"revision": 1}))
    ok(analyst.put(workflow, json={"revision": 1, "draft": filtering("temp < 25")}))
    ok(analyst.post(f"{workflow}/versions", json={"revision": 2}))
    ok(analyst.put(workflow, json={"revision": 2, "draft": filtering("temp < 3")}))
    assert [version["number"] for version in ok(analyst.get(f"{workflow}/versions"))["items"]] == [2, 1]
    assert ok(analyst.get(f"{workflow}/versions/1"))["document"] == filtering("temp < 10")
    asked = {"workflow": ok(analyst.get(workflow))["id"], "inputs": {"dataset": dataset}}
    runs = [ok(analyst.post("/api/runs", json=asked | version))["id"] for version in ({"version": 1}, {})]
    ok(analyst.delete(workflow))
    assert analyst.get(f"{workflow}/versions/1").status_code == 404
    for run, rows in zip(runs, (10, 25), strict=True):
        assert finished(analyst, run)["state"] == "succeeded"
        assert pl.read_csv(analyst.get(f"/api/runs/{run}/nodes/some/download").content).height == rows


def test_only_the_owner_or_an_admin_changes_a_workflow(analyst, expert, admin):
    workflow, change = create(analyst, document()), {"revision": 1, "draft": document()}
    tries = expert.put(workflow, json=change), expert.post(f"{workflow}/versions", json={"revision": 1})
    assert [reply.status_code for reply in (*tries, expert.delete(workflow))] == [403] * 3
    assert ok(admin.put(workflow, json=change))["owner"] == ok(expert.get(workflow))["owner"]


def test_an_export_is_a_workflow_file_and_imports_unchanged(analyst, expert, tmp_path):
    draft = filtering("temp < 10") | {"layout": {"some": {"x": 1.5, "note": "炉"}}}
    workflow = create(analyst, draft)
    ok(analyst.post(f"{workflow}/versions", json={"revision": 1}))
    ok(analyst.put(workflow, json={"revision": 1, "draft": {}}))
    assert ok(analyst.get(f"{workflow}/export")) == {}
    (file := tmp_path / "mine.json").write_bytes(analyst.get(f"{workflow}/export", params={"version": 1}).content)
    assert load(str(file)).nodes[1].settings == {"condition": "temp < 10"}
    assert ok(expert.post("/api/workflows/import", json=json.loads(file.read_bytes())))["draft"] == draft
    assert expert.post("/api/workflows/import", json={"cells": []}).status_code == 422


def test_every_problem_is_told_once_with_its_node(analyst):
    draft = document(
        step("typo", "mrnr"),
        step("after", "top_k"),
        step("two", "mrmr", k=0, kk={"input": "k"}),
        step("alone", "mrmr", k={"input": "k"}),
        step("linked", "top_k"),
        step("loop", "wait_for_all"),
        step("path", "read_table", source="/etc/passwd"),
        step("text", "read_table", source={"input": "k"}),
        step("over", "write_file", destination={"input": "dataset"}),
        step("skipped", "read_table", source={"input": "extra"}, options={"decimal": ";"}),
        step("empty", "outcome"),
        edges=["read typo", "typo after", "read two", "read linked", "loop loop", "read over", "read empty"],
        k={"type": "number"},
        extra={"type": "source", "required": False},
    )
    found = validate(analyst, draft, unheard=1)["problems"]
    expected = [
        (None, None, "no input 'unheard'"),
        ("typo", None, "Did you mean 'mrmr'"),
        ("two", "k", "greater"),
        ("two", "kk", "Extra"),
        ("path", "source", "an input"),
        ("text", "source", "an input"),
        ("over", None, "type destination"),
        ("skipped", "options", "decimal"),
        ("empty", "target", "required"),
        ("loop", None, "loop"),
        ("alone", None, "nothing is connected"),
        ("linked", None, "takes a Ranking"),
        ("two", None, "no outcome"),
    ]
    assert [(problem["node"], problem["setting"]) for problem in found] == [row[:2] for row in expected]
    assert all(row[2] in problem["message"] for problem, row in zip(found, expected, strict=True))


def test_with_a_dataset_columns_are_checked_and_told(analyst):
    draft = document(
        step("more", "derive", name="temp2", formula="temp * 2"),
        step("outcome", "outcome", target={"input": "target"}),
        step("bad", "filter", condition="tmp > 1"),
        step("worse", "impute", columns=["tol"]),
        edges=["read more", "more outcome", "outcome bad", "read worse"],
        target={},
    )
    assert validate(analyst, draft) == {"problems": [], "outputs": {}, "missing": ["dataset", "target"], "results": {}}
    dataset = upload(analyst, FRAME, "checked.csv")
    assert [node for node, _ in problems(analyst, draft, dataset=dataset)] == ["worse"]
    assert [node for node, _ in problems(analyst, draft, dataset=dataset, target="grad")] == ["worse", "outcome"]
    ok(analyst.patch(f"/api/datasets/{dataset}", json={"roles": {"target": "grade"}}))
    reply = validate(analyst, draft, {"search": "temp", "column_offset": 1}, dataset=dataset)
    assert [problem["node"] for problem in reply["problems"]] == ["worse", "bad"]
    assert reply["outputs"]["outcome"] == {"total": 2, "items": [{"name": "temp2", "type": "number", "unit": None}]}
    assert reply["outputs"].keys() == {"read", "more", "outcome"}


def test_sources_are_checked_as_their_nodes_read_them(analyst):
    cause = ok(analyst.get("/api/templates/root-cause"))
    log = FRAME.with_row_index("serial").with_columns(flow=pl.col("temp") + 1)
    log = upload(analyst, log.unpivot(["temp", "flow"], index="serial", variable_name="parameter"), "log.csv")
    assert problems(analyst, cause, dataset=log, target="flow") == []
    assert [node for node, _ in problems(analyst, cause, dataset=log, target="value")] == ["units"]
    assert problems(analyst, filtering("value > 1"), dataset=log) == []
    assert [node for node, _ in problems(analyst, cause, dataset=log, reading={"encoding": "none"})] == ["read"]
    assert "a path will not do" in problems(analyst, cause, dataset="/etc/passwd")[0][1]
    assert "no dataset" in problems(analyst, cause, dataset=999_999)[0][1]


def ran(client, draft, **asked):
    run = finished(client, ok(client.post("/api/runs", json={"workflow": draft, **asked}))["id"])
    assert run["state"] == "succeeded", run["error"]
    return run["id"]


def test_an_edit_makes_a_result_stale_with_all_after_it(analyst):
    def chain(condition="temp > 1", **settings):
        steps = (
            step("some", "filter", condition=condition),
            step("fill", "impute", columns=["temp"], **settings),
            step("all", "profile"),
        )
        return document(*steps, edges=["read some", "some fill", "read all"])

    def stale(draft, dataset, runs):
        asked = {"draft": draft, "inputs": {"dataset": dataset}, "runs": runs}
        results = ok(analyst.post("/api/workflows/validate", json=asked))["results"]
        assert len(results) == 4
        return {node for node, last in results.items() if last["stale"]}

    first, second = (upload(analyst, FRAME.head(rows), "weekly.csv") for rows in (30, 40))
    whole = ran(analyst, chain(), inputs={"dataset": first})
    assert stale(chain(method="median"), first, [whole, 999_999]) == set()
    assert stale(chain(method="mean"), first, [whole]) == {"fill"}
    assert stale(chain(method="unheard of"), first, [whole]) == {"fill"}
    assert stale(chain("temp > 2"), first, [whole]) == {"some", "fill"}
    assert stale(chain(), second, [whole]) == {"read", "some", "fill", "all"}
    part = ran(analyst, chain("temp > 2"), inputs={"dataset": first}, until="some")
    assert stale(chain("temp > 2"), first, [part, whole]) == {"fill"}
    assert stale(chain(), first, [part, whole]) == set()


def test_columns_that_only_a_run_can_tell_come_from_the_last_one(analyst):
    def grouping(*columns):
        steps = step("means", "aggregate", by=["tool"]), step("fill", "impute", columns=list(columns))
        return {"draft": document(*steps, edges=["read means", "means fill"]), "inputs": inputs}

    def offered(node, **more):
        reply = ok(analyst.post("/api/workflows/columns", json=grouping() | more, params={"node": node}))
        return {column["name"] for column in reply["items"]}

    inputs = {"dataset": upload(analyst, FRAME, "grouped.csv")}
    assert offered("fill") == offered("read") == set(FRAME.columns)
    assert offered("nowhere") == set()
    runs = [ran(analyst, grouping()["draft"], inputs=inputs, until="means")]
    made = analyst.get(f"/api/runs/{runs[0]}/nodes/means/download").content
    assert offered("fill", runs=runs) == set(pl.read_csv(made).columns) != set(FRAME.columns)
    for known, nodes in (([], []), (runs, ["fill"])):
        reply = ok(analyst.post("/api/workflows/validate", json=grouping("absent") | {"runs": known}))
        assert [problem["node"] for problem in reply["problems"]] == nodes


def test_a_draft_keeps_its_trial_values_and_lists_its_runs(analyst):
    draft, inputs = filtering("temp > 1"), {"dataset": upload(analyst, FRAME, "tried.csv")}
    number = ok(analyst.post("/api/workflows", json={"draft": draft, "inputs": inputs}))["id"]
    assert ok(analyst.get(f"/api/workflows/{number}"))["inputs"] == inputs
    assert ok(analyst.get(f"/api/workflows/{number}/export")) == draft
    run = ran(analyst, draft, inputs=inputs, draft_of=number)
    assert [item["id"] for item in ok(analyst.get("/api/runs", params={"workflow": number}))["items"]] == [run]
    for wrong in ({"workflow": draft, "draft_of": 999_999}, {"template": "cube", "draft_of": number}):
        assert analyst.post("/api/runs", json=wrong | {"inputs": inputs}).status_code == 422
    misnamed = document(target={"columns_of": "datset"})
    assert "which is no source" in problems(analyst, misnamed)[0][1]


def test_a_thousand_flow_steps_that_branch_and_join_are_checked(analyst):
    gates = [step(f"g{n}", "wait_for_all") for n in range(998)]
    edges = ["read g0", "read g1", *(f"g{n - back} g{n}" for n in range(2, 998) for back in (1, 2)), "g997 end"]
    assert [node for node, _ in problems(analyst, document(*gates, step("end", "top_k"), edges=edges))] == ["end"]


HOSTILE = {
    "nested": '{"a":' * 200 + "1" + "}" * 200,
    "past the parser's depth": "[" * 100_000 + "]" * 100_000,
    "many values": json.dumps([0] * 250_000),
    "large": json.dumps("x" * 5_100_000),
    "past the request's size": json.dumps("x" * 6_100_000),
    "not a number": "NaN",
    "half a character": '"\\ud800"',
}


@pytest.mark.parametrize("kind", HOSTILE)
def test_deep_huge_and_unstorable_documents_are_refused(analyst, kind):
    text = json.dumps(document() | {"layout": {"read": "HERE"}}).replace('"HERE"', HOSTILE[kind])
    draft, run = f'{{"draft": {text}}}', f'{{"workflow": {text}, "inputs": {{"dataset": {upload(analyst, FRAME)}}}}}'
    for route, body in {"workflows": draft, "workflows/validate": draft, "workflows/import": text, "runs": run}.items():
        reply = analyst.post(f"/api/{route}", content=body, headers={"Content-Type": "application/json"})
        assert reply.status_code in (400, 413, 422), route
        assert len(reply.content) < 2_000


@pytest.mark.parametrize("is_chosen", [True, False])
def test_an_analysis_with_no_outcome_before_it_is_a_problem_of_that_step(analyst, is_chosen):
    steps = [step(name, "causes") for name in ("early", "after", "lost")]
    steps += step("some", "filter", condition="temp > 1"), step("named", "outcome", target="grade")
    steps += step("few", "choose_columns", drop=["grade"]), step("look", "profile")
    edges = ["read some", "some early", "some named", "named after", "named few", "few lost", "read look"]
    inputs = {"dataset": upload(analyst, FRAME)} if is_chosen else {}
    problems = validate(analyst, document(*steps, edges=edges), **inputs)["problems"]
    assert [problem["node"] for problem in problems] == (["early", "lost"] if is_chosen else ["early"])
    assert {problem["message"] for problem in problems} == {NO_TARGET}


@pytest.mark.parametrize(
    "kind", [kind for kind in node_types().values() if kind.target == "needs"], ids=lambda k: k.name
)
def test_a_step_that_is_said_to_need_an_outcome_cannot_run_without(kind):
    with pytest.raises(InputError, match=NO_TARGET):
        kind.run({"table": [Table.of(FRAME)]}, kind.settings.model_construct(), Context())
