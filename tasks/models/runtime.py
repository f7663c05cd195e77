"""Runs a converted model on onnxruntime."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.models.cache import ENCODER_FILE

DIMENSIONS = 384  # of all three models
ERRORS_ONLY = 3


class Encoder:
    """One input at a time, on the calling thread; any number of threads may share it.

    A quantised layer takes its range from all that it is given, so in a batch a vector would depend on its
    batch-mates. Single inputs also need no padding, and one thread each leaves no pool to spin.
    """

    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library is imported
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = ERRORS_ONLY
        self._session = onnxruntime.InferenceSession(folder / ENCODER_FILE, options, ["CPUExecutionProvider"])

    def __call__(self, item: NDArray[Any]) -> NDArray[np.float32]:
        """The unit vector of one picture's pixels or one text's token ids."""
        vector = self._session.run(None, {"input": item[np.newaxis]})[0].ravel()
        return vector / np.linalg.norm(vector)
