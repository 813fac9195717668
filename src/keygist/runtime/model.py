"""What every loaded model is."""

from keygist.config import SCORERS
from keygist.runtime.folder import Blueprint


class Model:
    """Made by `keygist.load`. It keeps no state between calls, so threads may share it."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        architecture = blueprint.config.architecture
        self.jobs = (
            (SCORERS[architecture],) if architecture in SCORERS else ("headline", "summarize")
        )
