"""What a finished run shows."""

from collections.abc import Mapping

from yieldminer_algorithms.errors import listing
from yieldminer_workers.views.parts import Heading, Part, Text
from yieldminer_workers.workflow.graph import Graph
from yieldminer_workers.workflow.library import show


def show_run(graph: Graph, results: Mapping[str, object]) -> list[Part]:
    """The results of the last steps. A step that writes or chooses says little, so what it was given is shown too."""
    steps, shown = graph.steps, set[str]()
    waiting = graph.ends()
    while waiting:
        node = waiting.pop()
        if node not in shown:
            shown.add(node)
            passes_on = steps[node].type.reach == "writes" or graph.producers(node) != [node]
            waiting += steps[node].upstream if passes_on else []
    nodes = [node for node in steps if node in shown and node in results]
    parts: list[Part] = []
    for node in nodes:
        parts += [*([Heading(steps[node].type.title)] if len(nodes) > 1 else []), *show(results[node])]
    if skipped := [node for node in steps if node in shown and node not in results]:
        parts.append(Text(f"Skipped: {listing(skipped)}.", "note"))
    return parts
