"""Fit the constants that standardise the 168 features.

python -m benchmarks.paper_scaling FOLDER... > tasks/visual/paper_scaling.json
"""

import json
import random
import sys
import tempfile
from pathlib import Path

import numpy as np

from picsense.storage.pictures import PictureFiles
from picsense.tasks.visual.describe import Description, describe_stored

PICTURES_PER_FOLDER = 400


def sample(folder: Path) -> list[Path]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix in (".jpg", ".png"))
    return random.Random(0).sample(paths, min(len(paths), PICTURES_PER_FOLDER))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        files = PictureFiles(Path(scratch))
        images = [files.store(path.read_bytes()) for folder in sys.argv[1:] for path in sample(Path(folder))]
        described = describe_stored(files, images)
    roots = np.sqrt([picture.paper for picture in described if isinstance(picture, Description)], dtype=float)
    # Without the second term, a colour that is rare would outweigh all else wherever it appears.
    deviations = roots.std(axis=0) + roots.std(axis=0).mean() / 10
    print(json.dumps(np.round([roots.mean(axis=0), deviations], 4).tolist()))


if __name__ == "__main__":
    main()
