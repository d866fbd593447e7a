"""Which worker takes a node, and what the monitor keeps of them."""

from collections import Counter
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yieldminer.cluster.monitor import MOST_DEPARTED, SAMPLE_SECONDS, SAMPLES, Monitor, QueueSample
from yieldminer.runs.placement import Fleet
from yieldminer_workers.execution.messages import Needs, Worker

GB = 10**9


def worker(name, slots=1, gb=8, **more):
    return Worker(name, name, slots, gb * GB, **{"node_types": frozenset(["", "fit"])} | more)


def place(fleet, needs, near=()):
    if chosen := fleet.choose(needs, near):
        fleet.give(chosen.id, needs)
    return chosen and chosen.name


names = st.lists(st.sampled_from("ab"), unique=True, max_size=2).map(tuple)
machines = st.fixed_dictionaries(
    {"slots": st.integers(1, 3), "gb": st.integers(1, 6), "tags": names, "connections": names}
)
needs = st.builds(lambda tags, gb, reach: Needs(tags, gb * GB, gb * GB, reach), names, st.integers(0, 4), names)


@given(st.lists(machines, min_size=1, max_size=5), st.lists(needs, max_size=15))
def test_no_worker_gets_more_or_other_than_it_can_take(machines, tasks):
    workers = {str(number): worker(str(number), **machine) for number, machine in enumerate(machines)}
    fleet, busy, memory = Fleet(list(workers.values()), []), Counter(), Counter()
    for task in tasks:
        able = [
            name
            for name, w in workers.items()
            if {*task.tags} <= {*w.tags}
            and {*task.connections} <= {*w.connections}
            and task.memory_bytes <= w.memory_bytes
        ]
        assert (fleet.lacks(task) is None) == bool(able)
        assert bool(Fleet(list(workers.values()), []).choose(task)) == bool(able)
        if name := place(fleet, task):
            busy[name] += 1
            memory[name] += task.memory_bytes
            assert name in able
            assert busy[name] <= workers[name].slots
            assert memory[name] <= workers[name].memory_bytes


def test_tagged_workers_are_spared_and_others_fill_by_their_slots():
    fleet = Fleet([worker("spark", 8, tags=("spark",)), worker("small", 1), worker("large", 3)], [])
    assert [place(fleet, Needs()) for _ in range(5)] == ["large", "large", "small", "large", "spark"]


def test_a_node_goes_where_its_input_was_made():
    assert place(Fleet([worker("a", 4), worker("b")], []), Needs(), near={"b"}) == "b"


def test_a_large_node_is_not_starved_by_small_ones_nor_blocked_by_its_estimate():
    workers, huge = [worker("small", gb=2), worker("large", 4, gb=8)], Needs(likely_bytes=50 * GB)
    fleet = Fleet(workers, [("large", Needs(likely_bytes=GB))])
    assert fleet.lacks(huge) is None
    assert [place(fleet, needs) for needs in (huge, Needs(), Needs())] == [None, "small", None]
    assert place(Fleet(workers, []), huge) == "large"


def test_one_machine_takes_everything():
    fleet = Fleet([worker("server", 2, gb=1, is_local=True)], [])
    demanding = Needs(("r",), 5 * GB, 5 * GB, ("mes",), "program")
    assert [place(fleet, demanding) for _ in range(3)] == ["server", "server", None]


@pytest.mark.parametrize(
    ("workers", "message"),
    [
        ([], "Waiting for a worker. None is connected."),
        ([worker("a", problem="is draining")], "Waiting for a worker. a is draining."),
        (
            [worker("a", tags=("r",)), worker("b", connections=("mes",))],
            "Waiting for a worker with the connection 'mes' and the tag 'r'.",
        ),
        (
            [worker("a", tags=("r",), connections=("mes",), node_types=frozenset())],
            "Waiting for a worker with the step 'fit' installed.",
        ),
    ],
)
def test_a_node_says_what_it_waits_for(workers, message):
    assert Fleet(workers, []).lacks(Needs(("r",), connections=("mes",), node_type="fit")) == message


def observe(monitor, seconds, workers, busy=0):
    tasks = [(workers[0].id, 1, f"node {number}") for number in range(busy)]
    monitor.observe(workers, tasks, QueueSample(monitor.since + timedelta(seconds=seconds), 1, busy, 0))


def test_the_monitor_counts_tasks_between_its_samples():
    monitor, workers = Monitor(), [worker("a", 2)]
    for seconds, busy in [(0, 0), (1, 2), (3, 1), (4, 0), (SAMPLE_SECONDS, 0)]:
        observe(monitor, seconds, workers, busy)
    (watched,), _ = monitor.read()
    assert [sample.busy_slots for sample in watched.history] == [(2 * 2 + 1) / SAMPLE_SECONDS]


def test_the_monitors_memory_is_bounded():
    monitor = Monitor()
    for number in range(2 * SAMPLES):
        observe(monitor, number * SAMPLE_SECONDS, [worker("steady"), worker(f"brief {number}")])
    watched, queue = monitor.read()
    assert (len(watched), len(watched[0].history), len(queue)) == (MOST_DEPARTED + 2, SAMPLES, SAMPLES)
