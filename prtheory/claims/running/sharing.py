"""Sharing claims among the cores of this machine, or among the workers of a Dask cluster."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from dataclasses import replace
from math import inf
from time import monotonic, sleep
from typing import Any

import cloudpickle

from ...cluster import connect
from ...outcome import Outcome
from ...workers import Routine, Worker, interleave, pickled
from ..claim import Claim
from ..evidence import Evidence
from .checking import KILLED_ITS_WORKER, RUN_OUT_OF_TIME, Checker, error_of, unfinished
from .record import Result

Done = Callable[[Result], None]

_PATIENCE = 30  # The seconds for which a cluster may be without any worker.
_NO_WORKER = Evidence(Outcome.ERROR, None, "The cluster has no worker, or is gone. Start one.")


def on_this_machine(
    claims: Sequence[Claim],
    checker: Checker,
    size: int,
    deadline: float,
    done: Done,
    watch: Callable[[], None] = lambda: None,
) -> None:
    """Check claims on `size` processes, which end with this call."""
    batches = _batches(claims, 4 * size) if size > 1 else [claims]

    def work() -> Routine[None]:
        with closing(Worker(deadline)) as worker:
            while batches:
                for claim in batches.pop():  # Later claims tend to be longer, so they go first.
                    done((yield from checker.check(claim, worker)))

    interleave([work() for _ in range(min(size, len(batches)))], watch)


def on_cluster(
    claims: Sequence[Claim], checker: Checker, scheduler: str, deadline: float, done: Done
) -> None:
    """Each thread of a Dask worker runs its checks in a process of its own."""
    packed = {}
    for claim in claims:
        with suppress(Exception):  # It holds something that cannot travel, such as an open file.
            packed[claim] = pickled(replace(claim, uses=claim.parents))
    with connect(scheduler) as client:
        cluster = _Cluster(client, packed, checker, deadline, done)
        threads = sum(client.nthreads().values()) or 1  # An adaptive cluster starts with none.
        failed = cluster.check(_batches(list(packed), 2 * threads)[::-1])
        for claim in failed:  # Find the claim that is to blame by going one at a time.
            for evidence in cluster.check([[claim]]).values():
                done(unfinished(claim, evidence))
    on_this_machine([claim for claim in claims if claim not in packed], checker, 1, deadline, done)


class _Cluster:
    def __init__(
        self, client: Any, packed: dict[Claim, bytes], checker: Checker, deadline: float, done: Done
    ) -> None:
        self.client, self.packed, self.checker = client, packed, checker
        self.deadline, self.done = deadline, done
        self.last_staffed = monotonic()

    def check(self, batches: Sequence[Sequence[Claim]]) -> dict[Claim, Evidence]:
        """Report each result to `done`, and return the claims that got none, with the reason."""
        from distributed import KilledWorker

        if reason := self._reason_to_stop():
            return {claim: reason for batch in batches for claim in batch}
        running = {self._submit(batch): batch for batch in batches}
        failed: dict[Claim, Evidence] = {}
        while running:
            if reason := self._reason_to_stop():
                return failed | {claim: reason for batch in running.values() for claim in batch}
            sleep(0.1)
            for future in [future for future in running if future.done()]:
                batch, results = running.pop(future), []
                try:
                    results = future.result(timeout=_PATIENCE)  # Its worker may have just died.
                except KilledWorker:
                    failed |= dict.fromkeys(batch, KILLED_ITS_WORKER)
                except Exception as error:  # Such as a module that the cluster lacks.
                    failed |= dict.fromkeys(batch, error_of(error))
                for result in results:
                    self.done(result)
        return failed

    def _submit(self, batch: Sequence[Claim]) -> Any:
        packed = [self.packed[claim] for claim in batch]
        return self.client.submit(_check_on_dask, packed, self.checker, pure=False)

    def _reason_to_stop(self) -> Evidence | None:
        if monotonic() > self.deadline:
            return RUN_OUT_OF_TIME
        if self.client.status != "running":
            return _NO_WORKER
        try:
            staffed = bool(self.client.nthreads())
        except OSError:
            return _NO_WORKER
        if staffed:
            self.last_staffed = monotonic()
        return _NO_WORKER if monotonic() > self.last_staffed + _PATIENCE else None


def _check_on_dask(packed: list[bytes], checker: Checker) -> list[Result]:
    from distributed import get_worker

    host = get_worker()
    task = host.state.tasks[host.get_current_task()]

    def stop_if_cancelled() -> None:
        """Dask cannot stop a running task. It marks one whose client has gone."""
        if task.state == "cancelled":
            raise CancelledError

    results: list[Result] = []
    claims = [cloudpickle.loads(each) for each in packed]
    on_this_machine(claims, checker, 1, inf, results.append, stop_if_cancelled)
    return results


def _batches(claims: Sequence[Claim], parts: int) -> list[Sequence[Claim]]:
    """Neighbours share derivations and compiled chains, so a long suite goes out in short runs.

    Those at the front go out last. They are the shortest, so that the workers end together.
    """
    batches, start = [], 0
    while start < len(claims):
        size = 1 + start // parts
        batches.append(claims[start : start + size])
        start += size
    return batches
