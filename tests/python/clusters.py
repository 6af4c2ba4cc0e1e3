"""A Dask cluster of two worker processes, on loopback."""

import contextlib

from distributed import Client, LocalCluster


@contextlib.contextmanager
def cluster(memory_limit=None):
    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": memory_limit}
    # Even with no dashboard the scheduler serves its health, by default on a fixed port.
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as local,
        Client(local) as client,
    ):
        yield client
