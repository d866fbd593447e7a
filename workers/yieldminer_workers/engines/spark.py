"""A process's Spark session. Tasks run the product's own functions; Spark places, retries and shuffles them."""

import copyreg
import gc
import os
import shutil
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, reduce
from importlib.util import find_spec
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeVar

from yieldminer_algorithms.errors import InputError
from yieldminer_workers.config import WorkerConfig
from yieldminer_workers.files import HdfsError
from yieldminer_workers.store import ArtifactStore
from yieldminer_workers.tables.reading.splits import Uncut
from yieldminer_workers.tables.spread import jobs

if TYPE_CHECKING:
    from pyspark import RDD, SparkContext

S = TypeVar("S")
T = TypeVar("T")

IDLE_SECONDS = 10.0
TURN_SECONDS = 120.0
"""A standalone master serves its oldest application first. So a session gives its executors back when it has been
idle, or between two steps once its turn is over, and queues again. Its JVM stays."""

_ONE_THREAD = ("NUMBA_NUM_THREADS", "POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS")
_DEFAULTS = {
    "spark.app.name": "Yieldminer",
    "spark.driver.memory": "2g",
    "spark.driver.maxResultSize": "0",
    "spark.log.level": "ERROR",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    # No task is worth holding back for a busy executor: any of them reads any block file.
    "spark.locality.wait": "0",
    **{f"spark.executorEnv.{name}": "1" for name in _ONE_THREAD},
}


class Spark:
    """Nothing starts until a step has a job for it. Its JVM, and with that its jobs, end when this process does."""

    def __init__(self, config: WorkerConfig, store: ArtifactStore) -> None:
        self.store, self.block_bytes, self._config = store, int(config.spark_block_mb * 10**6), config
        self._context: SparkContext | None = None
        self._lock, self._idle = threading.Lock(), threading.Timer(0, lambda: None)
        self._started, self._jobs = 0.0, 0
        self._progress: Callable[[float], None] = lambda share: None

    @contextmanager
    def step(self, progress: Callable[[float], None] = lambda share: None) -> Iterator[None]:
        """Work on tables in block files goes to Spark meanwhile."""
        self._idle.cancel()
        try:
            with self._lock, jobs.using(self):
                self._progress, self._jobs = progress, 0
                yield
        except Exception as error:
            # Whatever became of the session, the next step starts with a new one.
            if not isinstance(error, InputError):
                self.close()
            raise
        finally:
            if time.monotonic() > self._started + TURN_SECONDS:
                self.close()
            elif self._context is not None:
                self._idle = threading.Timer(IDLE_SECONDS, self.close)
                self._idle.daemon = True
                self._idle.start()

    def close(self) -> None:
        with self._lock:
            context, self._context = self._context, None
            if context is not None:
                _stop(context)

    @property
    def context(self) -> "SparkContext":
        if self._context is None:
            self._context, self._started = _connect(self._config), time.monotonic()
        return self._context

    def fold(self, work: Callable[[S], T], combine: Callable[[T, T], T], items: Sequence[S]) -> T:
        return reduce(combine, self.collect(self.tasks(lambda some: [reduce(combine, map(work, some))], items)))

    def tasks(self, work: Callable[[Sequence[S]], Iterable[T]], items: Sequence[S], each: int = 8) -> "RDD[T]":
        """A task gets about `each` consecutive items, or fewer if cores would be left idle."""
        count = min(len(items), max(self.context.defaultParallelism, len(items) // each))
        parts = [items[start:stop] for start, stop in pairwise(len(items) * part // count for part in range(count + 1))]
        # Spark keeps a Python worker, with all that it has loaded, only if its task reads its input to the end.
        return self.context.parallelize(parts, count).mapPartitions(guarded(lambda given: work(*given)))

    def collect(self, results: "RDD[T]") -> list[T]:
        """Runs a job. The first refusal in the order of the data is raised."""
        from py4j.protocol import Py4JError

        done = threading.Event()
        watcher = threading.Thread(target=self._watch, args=(self.context.statusTracker(), done), daemon=True)
        watcher.start()
        try:
            found: list[T] = results.collect()
        except Py4JError as error:
            raise _explained(error) from error
        finally:
            done.set()
            watcher.join()
            self._jobs += 1
        for result in found:
            if isinstance(result, Exception):
                raise result
        return found

    def _watch(self, tracker: Any, done: threading.Event) -> None:
        """How many jobs a step needs is not known, so each is taken as a fifth of what is left."""
        share = 0.0
        while not done.wait(0.5):
            for stage in filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds())):
                share = max(share, stage.numCompletedTasks / max(stage.numTasks, 1))
            self._progress(1 - 0.8 ** (self._jobs + share))


def guarded(work: Callable[..., Iterable[Any]]) -> Callable[..., Iterator[Any]]:
    """A refusal becomes the task's last result: Spark would try the task again, and bury the message."""

    def run(*given: Any) -> Iterator[Any]:
        try:
            yield from work(*given)
        except (InputError, Uncut) as error:
            yield error
        _freeze(len(sys.modules))

    return run


@cache
def _freeze(modules: int) -> None:
    """A worker collects garbage after every task. Going through all that was imported would take longer than most."""
    gc.collect()
    gc.freeze()


def _explained(error: Exception) -> Exception:
    """A task's error comes back as the text of its trace."""
    lines = str(error).splitlines()
    for line in lines:
        kind, _, message = line.partition(": ")
        if kind.endswith(HdfsError.__name__):
            return InputError(message)
        if kind == "ModuleNotFoundError" or "Cannot run program" in line:
            return InputError(
                "Spark's workers cannot run Yieldminer. Install this version on each of them, and set PYSPARK_PYTHON "
                "to the Python that has it."
            )
        if kind == "FileNotFoundError":
            return InputError(
                "Spark's workers do not find a file. The data and the store must be in reach of them all."
            )
    return MemoryError() if any("OutOfMemoryError" in line or line == "MemoryError" for line in lines) else error


def _stop(context: "SparkContext") -> None:
    with suppress(Exception):
        context.stop()
    # PySpark would go on calling a JVM that has died.
    if (kind := type(context))._gateway.proc.poll() is not None:
        kind._gateway = kind._jvm = kind._active_spark_context = None


def _connect(config: WorkerConfig) -> "SparkContext":
    if find_spec("pyspark") is None:
        raise InputError(
            "The Spark engine is not installed: pip install 'yieldminer[spark]'. Or use the engine 'local'."
        )
    if not shutil.which("java", path=f"{home}/bin" if (home := os.environ.get("JAVA_HOME")) else None):
        raise InputError("Spark needs Java 17 or later. Install it, such as openjdk-17-jre-headless, or set JAVA_HOME.")
    from numba.core.registry import CPUDispatcher
    from py4j.protocol import Py4JError
    from pyspark import SparkConf, SparkContext
    from pyspark.errors import PySparkException

    # By name, so that a task uses the compiled kernel that its machine has cached. Numba would send the source.
    copyreg.pickle(CPUDispatcher, lambda kernel: kernel.__qualname__)
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    master = config.spark_master or "local[*]"
    if master.startswith("local"):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    settings = _DEFAULTS | config.spark_options
    on_interrupt = signal.getsignal(signal.SIGINT)
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            return SparkContext(master, conf=SparkConf().setAll(list(settings.items())))
    except (Py4JError, PySparkException) as error:
        raise InputError(
            f"Spark did not start on {master}. Check that the master runs, that Java is 17 or later, and "
            "YIELDMINER_SPARK_OPTIONS. The worker's log has Spark's own message."
        ) from error
    finally:
        # PySpark takes over Ctrl-C, which a worker process must go on ignoring.
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, on_interrupt)
