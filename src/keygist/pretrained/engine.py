"""A converted model's graphs on ONNX Runtime."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime

from keygist.features.batch import Arrays
from keygist.runtime.folder import ENCODER, STEP, reading


class Session:
    def __init__(self, path: Path, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 3
        options.enable_mem_pattern = False  # it would keep a plan for every length
        # The two graphs take turns, and one's idle threads must not spin on the other's cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        with reading(path):
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self.shapes = {item.name: item.shape for item in self._session.get_inputs()}
        self._outputs = [item.name for item in self._session.get_outputs()]

    def __call__(self, arrays: Arrays) -> Arrays:
        return dict(zip(self._outputs, self._session.run(self._outputs, arrays), strict=True))


class Graphs(NamedTuple):
    encoder: Session
    step: Session

    def encode(self, tokens: list[int], emphasis: Sequence[float] = ()) -> Arrays:
        """What the step graph starts from: the source's keys and values, and an empty past."""
        past = {
            name: np.zeros((shape[0], 0, shape[2]), np.float32)
            for name, shape in self.step.shapes.items()
            if name.startswith("past.")
        }
        source = self.encoder({"tokens": np.array(tokens), "positions": np.arange(len(tokens))})
        stress = np.array(emphasis or [0] * len(tokens), np.float32)
        return past | source | {"emphasis": stress[:, None]}


class Engine:
    """A session's thread count is fixed, so asking for another loads the graphs again."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._loaded: dict[int, Graphs] = {}

    def graphs(self, threads: int) -> Graphs:
        with self._lock:
            if threads not in self._loaded:
                self._loaded.clear()
                sessions = (Session(self._folder / name, threads) for name in (ENCODER, STEP))
                self._loaded[threads] = Graphs(*sessions)
            return self._loaded[threads]
