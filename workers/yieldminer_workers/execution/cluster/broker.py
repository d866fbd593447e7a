"""What goes through Redis, all of it JSON. Any message may be lost, so each is repeated until it has had its effect.

The server sends a task to one worker's Celery queue, and keeps a key that lists the attempts leased to that worker.
A worker publishes heartbeats with all that it is running or has finished, and runs nothing that the key does not list.
"""

import hashlib
import json
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import takewhile
from typing import Any, Literal

from pydantic import TypeAdapter

from yieldminer_algorithms.errors import InputError
from yieldminer_workers.config import WorkerConfig
from yieldminer_workers.execution.messages import Done, Failed, Progress, Task, Worker

try:
    from celery import Celery
    from kombu import Queue
    from kombu.exceptions import OperationalError
    from redis import Redis, RedisError
except ImportError:
    raise InputError("A cluster needs Celery and Redis: pip install 'yieldminer[cluster]'.") from None

PERFORM = "yieldminer.perform"
BEAT_SECONDS = 0.5
BROKER_ERRORS = (RedisError, OperationalError)
_TIMEOUTS = {"socket_timeout": 5, "socket_connect_timeout": 5, "health_check_interval": 5}


@dataclass(frozen=True)
class Beat:
    worker: Worker
    release: str
    state: Literal["working", "draining", "gone"]
    sees_store: bool
    attempts: list[Progress | Done | Failed]


_BEAT, _TASK = TypeAdapter(Beat), TypeAdapter(Task)


def task_of(message: str) -> Task:
    return _TASK.validate_python(json.loads(message))


def beat_of(message: bytes) -> Beat:
    return _BEAT.validate_python(json.loads(message))


def greeting_key(worker: str) -> str:
    """An artifact that the server stores for a new worker. One that does not find it has some other store."""
    return hashlib.sha256(worker.encode()).hexdigest()


class Broker:
    def __init__(self, config: WorkerConfig) -> None:
        url = config.broker_url.get_secret_value() if config.broker_url else ""
        try:
            self.redis: Any = Redis.from_url(url, **_TIMEOUTS)
        except ValueError:
            raise InputError("Set YIELDMINER_BROKER_URL to an address like redis://:PASSWORD@host:6379/0.") from None
        # Unlike keys, channels are common to all of a Redis's databases.
        self._channel = f"yieldminer.beats.{self.redis.get_connection_kwargs().get('db', 0)}"
        self.celery = Celery("yieldminer", broker=url)
        self.celery.conf.update(
            accept_content=["json"],
            task_serializer="json",
            task_ignore_result=True,
            task_publish_retry=False,
            # Redelivery would run a long task several times and a crashing one for ever. Leases do the retrying.
            task_acks_late=False,
            # No limit is needed, since a worker is sent only what it has a slot for.
            worker_prefetch_multiplier=0,
            worker_enable_remote_control=False,
            broker_connection_max_retries=None,
            broker_transport_options=_TIMEOUTS,
        )

    @staticmethod
    def queue(worker: str) -> Queue:
        return Queue(f"yieldminer.tasks.{worker}", no_declare=True)

    def send(self, worker: str, task: Task) -> None:
        message = json.dumps(asdict(replace(task, locations={})))
        self.celery.send_task(PERFORM, [message], queue=self.queue(worker), argsrepr=task.node_type)

    def grant(self, worker: str, attempts: list[str], seconds: float) -> None:
        self.redis.set(f"yieldminer.leases.{worker}", json.dumps(attempts), px=int(seconds * 1_000))

    def granted(self, worker: str) -> tuple[list[str], float] | None:
        """The attempts and the `time.monotonic` at which they lapse; None if no server has answered lately."""
        key, asked = f"yieldminer.leases.{worker}", time.monotonic()
        attempts, left = self.redis.pipeline().get(key).pttl(key).execute()
        return None if attempts is None else (json.loads(attempts), asked + left / 1_000)

    def forget(self, worker: str) -> None:
        self.redis.delete(self.queue(worker).name, f"yieldminer.leases.{worker}")

    def beat(self, beat: Beat) -> None:
        self.redis.publish(self._channel, json.dumps(asdict(beat), default=sorted))

    def beats(self) -> Iterator[bytes | None]:
        """None whenever all that has arrived has been given."""
        with self.redis.pubsub() as listener:
            listener.subscribe(self._channel)
            while True:
                message = listener.get_message(timeout=BEAT_SECONDS)
                while message is not None:
                    if message["type"] == "message":
                        yield message["data"]
                    message = listener.get_message()
                yield None

    def hears(self, name: str) -> bool:
        """Whether a worker of that name, which has found the store, sends a heartbeat soon."""
        deadline = time.monotonic() + 10 * BEAT_SECONDS
        messages = takewhile(lambda _: time.monotonic() < deadline, self.beats())
        return any(beat.worker.name == name and beat.sees_store for beat in map(beat_of, filter(None, messages)))

    def close(self) -> None:
        self.celery.close()
        self.redis.close()
