"""Opens onnxruntime's sessions, on a GPU where there is one."""

import os
import sys
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

type Compiled = Literal["vnni", "avx512", "avx2"]

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
# The precisions whose layers run in the package `x86`, best first, with the feature of the chip that each needs.
COMPILED: dict[Compiled, str] = {"vnni": "+avx512vnni", "avx512": "+avx512bw", "avx2": "+avx2"}
ERRORS_ONLY = 3
# Seven bits: x86 chips without VNNI add pairs of byte products in 16 bits, which eight would overflow.
WEIGHT_RANGE = 64


def _onnxruntime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library is imported
    import onnxruntime

    onnxruntime.set_default_logger_severity(ERRORS_ONLY)
    return onnxruntime


def open_session(graph: Path | bytes, provider: str = CPU, threads: int = 1) -> Any:
    """By default it works on the calling thread. Further threads sleep between turns, as cores may be busy."""
    options = _onnxruntime().SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = ERRORS_ONLY
    return _onnxruntime().InferenceSession(graph, options, [provider], enable_fallback=False)


@cache
def best_provider() -> str:
    """CUDA if the `gpu` extra is installed and works."""
    if not any(metadata.distributions(name="onnxruntime-gpu")):
        return CPU
    cause: str | None
    if CUDA not in _onnxruntime().get_available_providers():
        cause = "the package onnxruntime has overwritten onnxruntime-gpu; see docs/models.md"
    elif not (cause := _cuda_failure()):
        return CUDA
    print(f"Working on the CPU, as the GPU cannot be used: {cause}.", file=sys.stderr)
    return CPU


@cache
def vector_instructions() -> Compiled | None:
    """The best that Numba compiles for here, which its own variables may narrow."""
    from numba.core import codegen, config

    chosen = vars(config)["CPU_FEATURES"]
    features = codegen.get_host_cpu_features() if chosen is None else chosen
    return next((name for name, feature in COMPILED.items() if feature in features), None)


def _cuda_failure() -> str | None:
    """A provider is listed if it was compiled in, so only a session tells whether there is a card and a driver."""
    from onnx import parser

    graph = parser.parse_model(
        '<ir_version: 10, opset_import: ["": 20]> g (float x) => (float y) {y = Neg(x)}'
    )
    _onnxruntime().preload_dlls()  # finds the CUDA libraries that pip installed
    try:
        session = open_session(graph.SerializeToString(), CUDA)
    except Exception as error:  # noqa: BLE001 - onnxruntime's errors have no common base
        return str(error).strip().partition("\n")[0]
    return None if CUDA in session.get_providers() else "CUDA's libraries did not load"
