"""What Prometheus is told. No label holds anything that a client chose."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)
_ROWS = (1, 2, 4, 8, 16, 32)


class Metrics:
    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self.requests = Counter("keygist_requests", "Answered", ["route", "status"], registry=own)
        self.seconds = Histogram(
            "keygist_request_seconds", "Time to answer", ["route"], registry=own, buckets=_SECONDS
        )
        self.batch_rows = Histogram("keygist_batch_rows", "In a batch", registry=own, buckets=_ROWS)
        self.in_hand = Gauge("keygist_in_hand", "Waiting or running", ["lane"], registry=own)
