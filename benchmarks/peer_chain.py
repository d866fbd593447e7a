"""python -m benchmarks.peer_chain PEER FOLDER NODES: a chain that adds one per node, with state and results stored.

Runs in the orchestrators' environment, and prints the best time of a warm run and the chain's answer.
"""

import json
import os
import sys

from benchmarks.harness import timed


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


def main(peer, folder, nodes):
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
    chain()
    print(json.dumps(timed(chain, budget=20)))


if __name__ == "__main__":
    main(*sys.argv[1:])
