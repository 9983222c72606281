"""Sends the batches through Ray Data actors, each of which loads the models once.

One task streams the input, and this process alone writes the run folder. So the nodes must see the input and the
images at the same paths, and need no access to the folder.
"""

import logging
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import ray
import ray.data
from ray import cloudpickle
from ray.exceptions import RayError

from auditor.engine.batches import Batches
from auditor.engine.worker import ATTEMPTS, Brief, OnProgress, RemoteWorker, Worker
from auditor.errors import AuditorError, RunError, UsageError
from auditor.store.parts import Part

CORES = 4
"""For one worker on CPUs. A vision pass gains little from more."""
MEMORY = 4 << 30
RESTARTS = 10
"""Of one actor over a whole run. Ray would restart it, and retry its task, without end."""


@dataclass(frozen=True)
class Layout:
    workers: int
    cpus: int
    gpus: int
    """`cpus` and `gpus` are those of one worker."""


def lay_out(nodes: list[dict[str, float]], device: str) -> Layout:
    """One worker for each GPU, or else as many as the nodes' cores and memory hold. `nodes` are their resources."""
    if device not in ("auto", "cpu", "cuda"):
        raise UsageError(f"Ray hands out the GPUs itself, so --device is auto, cpu or cuda, and not {device!r}.")
    gpus = sum(int(node.get("GPU", 0)) for node in nodes) if device != "cpu" else 0
    if gpus:
        return Layout(gpus, 0, 1)
    usable = [node for node in nodes if node.get("CPU", 0) >= 1]
    if device == "cuda" or not usable:
        raise RunError(f"The Ray cluster has no {'GPU' if device == 'cuda' else 'CPU'} to run on. Start its workers.")
    cpus = int(min(CORES, *(node["CPU"] for node in usable)))
    return Layout(sum(int(max(1, min(node["CPU"] // cpus, node["memory"] // MEMORY))) for node in usable), cpus, 0)


class RayExecutor:
    def __init__(self, brief: Brief) -> None:
        layout = lay_out([node["Resources"] for node in ray.nodes() if node["Alive"]], brief.settings.device)
        self._workers, self.cores = layout.workers, layout.cpus
        self._resources = {"num_cpus": layout.cpus, "num_gpus": layout.gpus}
        try:
            answer = ray.get(ray.remote(_signature).options(**self._resources).remote(brief))
        except RayError as error:
            raise RunError(f"A Ray worker could not start. Is auditor installed on every node?\n{error}") from error
        self.signature: dict[str, Any] = _checked(answer)
        self.description = f"{self.signature['device']}, with {layout.workers} Ray worker{'s' * (layout.workers > 1)}"
        self._brief = replace(brief, signature=self.signature)

    def run(self, batches: Batches, on_progress: OnProgress) -> Generator[Part, None, None]:
        seen = set()
        try:
            for block in self._dataset(batches).iter_batches(
                batch_size=None, batch_format="pyarrow", prefetch_batches=0
            ):
                for part in map(_checked, _unpack(block)):
                    # A task whose worker died is run again, and may have been heard from already.
                    if part.span.start not in seen:
                        seen.add(part.span.start)
                        on_progress(len(part.span))
                        yield part
        except RayError as error:
            raise RunError(f"Ray could not finish the run. The same command resumes it.\n{error}") from error

    def _dataset(self, batches: Batches) -> Any:
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        context = ray.data.DataContext.get_current().copy()
        context.enable_progress_bars = context.print_on_execution_start = False
        context.issue_detectors_config.detectors = []  # They ask the API server, which a private cluster lacks.
        # Each batch is a block of its own: it is a task for any actor, and comes back as soon as it is done.
        context.target_max_block_size = context.target_min_block_size = 1
        with ray.data.DataContext.current(context):
            start = ray.data.from_arrow(_pack(batches))
            read = start.map_batches(_read, batch_size=None, batch_format="pyarrow", num_cpus=0)
            return read.map_batches(
                AuditActor,
                fn_constructor_args=(self._brief,),
                batch_size=1,
                batch_format="pyarrow",
                compute=ray.data.ActorPoolStrategy(size=self._workers, max_tasks_in_flight_per_actor=2),
                max_restarts=RESTARTS,
                max_task_retries=ATTEMPTS - 1,
                **self._resources,
            )


class AuditActor:
    def __init__(self, brief: Brief) -> None:
        self._worker = RemoteWorker(brief)

    def __call__(self, block: pa.Table) -> pa.Table:
        [batch] = _unpack(block)
        return _pack(batch if isinstance(batch, AuditorError) else self._worker.attempt(batch))


def _signature(brief: Brief) -> dict[str, Any] | AuditorError:
    try:
        return Worker(brief).signature()
    except AuditorError as error:
        return error


def _read(block: pa.Table) -> Iterator[pa.Table]:
    [batches] = _unpack(block)
    try:
        yield from map(_pack, batches)
    except AuditorError as error:
        yield _pack(error)


def _checked(answer: Any) -> Any:
    if isinstance(answer, AuditorError):
        raise answer
    return answer


def _pack(value: object) -> pa.Table:
    """A block of one row, serialised as Ray does any argument. It lives only in the cluster's memory."""
    return pa.table({"value": pa.array([cloudpickle.dumps(value)], pa.large_binary())})


def _unpack(block: pa.Table) -> list[Any]:
    return [cloudpickle.loads(value) for value in block["value"].to_pylist()] if block.num_rows else []
