"""The `run` command."""

import json
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from yieldminer_algorithms.errors import InputError
from yieldminer_workers.engines import Engine

if TYPE_CHECKING:
    from yieldminer_workers.workflow.document import Workflow


def run(
    workflow: Annotated[str, typer.Argument(help="A workflow file, or a template's name.")],
    given: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="An input of the workflow. Repeatable.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Write the results as one HTML file.")] = None,
    model: Annotated[Path | None, typer.Option(help="Write the model that it trains, for `score`.")] = None,
    store: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="Keep results in this folder, here or in HDFS, and reuse unchanged steps."),
    ] = None,
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="Run on this server, with the token in YIELDMINER_TOKEN.")
    ] = None,
    line: Annotated[str | None, typer.Option(help="On a server: the production line of the data and findings.")] = None,
    engine: Annotated[
        Engine | None, typer.Option(help="By default it follows from the size and place of the data.")
    ] = None,
) -> None:
    """Run a workflow and show the results of its last steps.

    With --server, a source is a file to upload, a dataset's id, or connection:NAME/PATH.
    """
    from yieldminer.cli.terminal import print_parts, progress_bars
    from yieldminer.cli.trained import check_model_destination, write_model
    from yieldminer.reports.page import check_destination, write_report
    from yieldminer_workers.config import WorkerConfig
    from yieldminer_workers.engines.choice import engine_for
    from yieldminer_workers.engines.spark import Spark
    from yieldminer_workers.files import place_of
    from yieldminer_workers.store import ArtifactStore
    from yieldminer_workers.views.run import show_run
    from yieldminer_workers.workflow.document import load
    from yieldminer_workers.workflow.runner import run_workflow

    document = load(workflow)
    inputs = _inputs(document, given or [])
    if report:
        check_destination(report)
    if server is not None:
        from yieldminer.cli.remote import run_on_server

        if store:
            raise InputError("--store is for local runs. A server keeps and reuses results itself.")
        if model:
            raise InputError("--model is for local runs. A server keeps its models, and they can be downloaded.")
        run_on_server(server, workflow, document, inputs, line, report, engine)
        return
    if line:
        raise InputError("--line needs --server.")
    config, kept = WorkerConfig(), ArtifactStore(place_of(store)) if store else None
    sources = [inputs[name] for name, known in document.inputs.items() if known.type == "source" and name in inputs]
    if model:
        check_model_destination(document, sources, model)
    with ExitStack() as stack:
        spark = None
        if (engine or engine_for(sources, config)) == "spark":
            blocks = kept or ArtifactStore(place_of(config.store or stack.enter_context(TemporaryDirectory())))
            spark = stack.enter_context(closing(Spark(config, blocks)))
        with progress_bars() as watch:
            done = run_workflow(document, inputs, store=kept, spark=spark, watch=watch)
        parts = show_run(done.graph, done.results)
        if model:
            write_model(done, model)
    print_parts(parts)
    if report:
        write_report(report, document.name, parts)


def _inputs(workflow: "Workflow", given: list[str]) -> dict[str, Any]:
    inputs: dict[str, Any] = {}
    for pair in given:
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not '{pair}'.")
        kind = workflow.inputs[name].type if name in workflow.inputs else "text"
        if kind == "texts":
            inputs.setdefault(name, []).append(value)
            continue
        try:
            inputs[name] = json.loads(value) if kind in ("number", "object") else value
        except (ValueError, RecursionError) as error:
            wanted = "a number" if kind == "number" else "JSON"
            raise InputError(f"The input '{name}' must be {wanted}, not '{value[:40]}'.") from error
    return inputs
