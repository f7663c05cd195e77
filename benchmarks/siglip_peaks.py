"""Measure how high each channel of SigLIP 2 peaks, which its int8 graphs are smoothed by.

python -m benchmarks.siglip_peaks DATA tasks/models/siglip_peaks.npz

Raise GRAPH_VERSION afterwards.
"""

import csv
import random
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import onnx

from benchmarks.paper_scaling import sample
from picsense.tasks.models import siglip
from picsense.tasks.models.devices import open_session
from picsense.tasks.models.graph import Graph
from picsense.tasks.visual.decode import decode

SAMPLES = 10  # of each set's pictures, and of each column of its texts


def peaks_of(tower, items):
    """Build the tower in float32 with no smoothing, and watch the values that would be smoothed."""
    watched = {}

    def gain(layers, name):
        watched[name] = f"value{len(layers.graph._nodes)}"  # the next node is the one that takes the gain
        return np.ones(1, np.float32)

    with tempfile.TemporaryDirectory() as scratch, patch.object(siglip.Layers, "gain", gain):
        file = Path(scratch, "watched.onnx")
        tower.build(Graph(tower.checkpoint.fetch(), file, "float32"))
        model = onnx.load(file, load_external_data=False)
        model.graph.output.extend(onnx.ValueInfoProto(name=value) for value in watched.values())
        file.write_bytes(model.SerializeToString())
        session, peaks = open_session(file), dict.fromkeys(watched, 0)
        for item in items:
            values = session.run(list(watched.values()), {"input": tower.prepare(item)[np.newaxis]})
            for name, value in zip(watched, values, strict=True):
                peaks[name] = np.maximum(peaks[name], np.abs(value).max(axis=(0, 1))).astype(np.float16)
    return peaks


def main(data: Path, out: Path) -> None:
    chance, pictures, texts = random.Random(0), [], []
    for table in sorted(data.glob("*/labels.csv")):
        pictures += [decode(path.read_bytes()).thumbnail for path in sample(table.parent)[:SAMPLES]]
        rows = chance.sample(list(csv.DictReader(table.open(encoding="utf-8"))), SAMPLES)
        texts += [row[column] for row in rows for column in row if column.startswith(("text", "label"))]
    peaks = peaks_of(replace(siglip.PICTURES, precision="float32"), pictures) | peaks_of(siglip.TEXTS, texts)
    np.savez_compressed(out, **peaks)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
