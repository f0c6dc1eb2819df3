"""Long work runs in worker processes, which can be killed and which freeze nobody."""

from clusterviz.jobs.job import Job, warm_workers

__all__ = ["Job", "warm_workers"]
