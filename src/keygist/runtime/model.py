"""What every loaded model is."""

from keygist.config import job_of
from keygist.runtime.folder import Blueprint


class Model:
    """Made by `keygist.load`. It keeps no state between calls, so threads may share it."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        job = job_of(blueprint.config.architecture)
        self.jobs = (job, "summarize") if job == "headline" else (job,)
