import pytest

from yieldminer_algorithms.simulation import Plan, simulate
from yieldminer_workers.findings import findings_of, gives_findings
from yieldminer_workers.nodes.cba import CbaSettings, cba
from yieldminer_workers.views.knowledge import show_finding
from yieldminer_workers.workflow.document import load
from yieldminer_workers.workflow.runner import run_workflow


@pytest.fixture(scope="module")
def line(tmp_path_factory):
    made = simulate(Plan(2000, 40, 0, causes=("threshold", "pair"), risk=1.5))
    made.table.write_parquet(path := tmp_path_factory.mktemp("line") / "line.parquet")
    return {"dataset": path, "target": "grade", "k": 5}, made.causes[0].parameters[0]


@pytest.mark.parametrize(("template", "last"), [("parameter-effects", "lasso"), ("risky-combinations", "prune")])
def test_the_papers_workflows_give_their_final_results_and_heed_consequences(line, template, last):
    inputs, cause = line

    def found(**more):
        run = run_workflow(load(template), inputs | more)
        return {node: findings_of(run.results[node]) for node in run.results if gives_findings(run.graph, node)}

    def named(findings):
        return {name for some in findings.values() for finding in some for name in finding.parameters}

    plain, knowledge = found(), {"consequences": [cause]}
    assert (plain.keys(), len(plain["top"])) == ({"top", last}, 5)
    assert any(cause in finding.parameters for finding in plain[last])
    assert cause not in named(found(knowledge=knowledge))
    assert found(knowledge=knowledge, keep=[cause]) == plain


def test_models_give_established_effects_and_the_rule_list(line):
    results = run_workflow(load("parameter-effects"), line[0]).results
    established = [effect.parameter for effect in results["lasso"].effects if effect.established]
    assert [finding.parameters[0] for finding in findings_of(results["lasso"])] == established
    assert 0 < len(established) < len(results["lasso"].effects)
    (model,) = findings_of(cba(results["leaks"], CbaSettings()))
    assert (model.kind, line[1] in model.parameters) == ("model", True)
    assert len(show_finding(model)) > 1
