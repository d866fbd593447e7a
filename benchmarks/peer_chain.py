"""python -m benchmarks.peer_chain PEER FOLDER NODES REPEATS: a chain that adds one per node, storing each result.

Runs in the orchestrators' environment, and prints the median time of a warm run and the chain's answer.
"""

import json
import os
import sys
from statistics import median

from benchmarks.harness import timed


def typical(chain, repeats):
    """The median, not the best: Prefect stores state in the background, and one run may leave its share to the next."""
    chain()
    runs = [timed(chain, repeats=1) for _ in range(repeats)]
    return median(seconds for seconds, _ in runs), runs[-1][1]


def dagster_chain(folder, nodes):
    import dagster

    @dagster.op
    def first():
        return 0

    @dagster.op
    def add_one(value):
        return value + 1

    @dagster.job(resource_defs={"io_manager": dagster.fs_io_manager})
    def chain():
        value = first()
        for number in range(1, nodes):
            value = add_one.alias(f"add_{number}")(value)

    instance = dagster.DagsterInstance.local_temp(folder, overrides={"telemetry": {"enabled": False}})
    quiet = {"loggers": {"console": {"config": {"log_level": "ERROR"}}}}
    return lambda: chain.execute_in_process(quiet, instance=instance).output_for_node(f"add_{nodes - 1}")


def prefect_chain(folder, nodes):
    import prefect
    from prefect.cache_policies import NO_CACHE

    @prefect.task(persist_result=True, cache_policy=NO_CACHE)
    def add_one(value):
        return value + 1

    @prefect.flow
    def chain():
        value = -1
        for _ in range(nodes):
            value = add_one(value)
        return value

    return chain


def main(peer, folder, nodes, repeats):
    # Nothing may reach the user's own Prefect server, or either maker.
    for name in [name for name in os.environ if name.startswith(("PREFECT_", "DAGSTER_")) or "proxy" in name.lower()]:
        del os.environ[name]
    os.environ.update(
        DO_NOT_TRACK="1",
        DAGSTER_DISABLE_TELEMETRY="1",
        PREFECT_HOME=folder,
        PREFECT_LOGGING_LEVEL="ERROR",
        PREFECT_SERVER_ANALYTICS_ENABLED="false",
        PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
        PREFECT_SERVER_ALLOW_EPHEMERAL_MODE="true",
        PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS="120",
    )
    chain = {"Dagster": dagster_chain, "Prefect": prefect_chain}[peer](folder, int(nodes))
    print(json.dumps(typical(chain, int(repeats))))


if __name__ == "__main__":
    main(*sys.argv[1:])
