"""What every loaded model is."""

from keygist.config import job_of
from keygist.runtime.folder import Blueprint


class Model:
    """Made by `keygist.load`. It keeps no state between calls, so threads may share it."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        self.architecture = blueprint.config.architecture
        job = job_of(self.architecture)
        self.jobs: tuple[str, ...] = (job, "summarize") if job == "headline" else (job,)
