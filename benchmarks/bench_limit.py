"""How long a job's matrix products alone would take, at this machine's best rate."""

import json
import math
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import onnxruntime
from common import best_rate

import keygist

_SIZE = 1536


def peak_rate() -> float:
    """Operations a CPU-second, in a large float32 product."""
    square = np.ones((_SIZE, _SIZE), np.float32)
    return best_rate(2 * _SIZE**3, lambda: square @ square, passes=5)


def operations(job: str, model: str, rows: list[dict]) -> float:
    """From ONNX Runtime's profile. Call it in a new process, where no model is loaded yet."""
    sessions, start = [], onnxruntime.InferenceSession
    with tempfile.TemporaryDirectory() as scratch:

        def profiled(graph, options, providers):
            options.enable_profiling = True
            options.profile_file_prefix = f"{scratch}/{len(sessions)}"
            sessions.append(start(graph, options, providers))
            return sessions[-1]

        with mock.patch("onnxruntime.InferenceSession", profiled):
            getattr(keygist, job)(rows, model=model, threads=1)
        profiles = (json.loads(Path(each.end_profiling()).read_bytes()) for each in sessions)
        return sum(_of_node(e["args"]) for each in profiles for e in each if e["cat"] == "Node")


def _of_node(node: dict) -> int:
    """Two for each product of an input and a weight."""
    name = node["op_name"]
    if "MatMul" not in name and name not in ("Gemm", "FusedGemm", "LSTM", "GRU"):
        return 0
    [first], [result] = (node[f"{side}_type_shape"][0].values() for side in ("input", "output"))
    gates = {"LSTM": 4, "GRU": 3}.get(name)
    return 2 * math.prod(result) * (gates * (first[-1] + result[-1]) if gates else first[-1])
