"""The picture model on a GPU, beside PyTorch in half precision: from thumbnails' bytes to vectors.

python benchmarks/gpu.py

It needs the `gpu` extra, torch and transformers in one environment. The weights are random, as the time does not
depend on them and such machines often have no network.
"""

import io
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import torch
from PIL import Image
from safetensors.numpy import save_file
from transformers import SiglipVisionConfig, SiglipVisionModel

from picsense.tasks.models.cache import WEIGHTS_FILE, Checkpoint
from picsense.tasks.models.devices import CPU
from picsense.tasks.models.siglip import PictureTower
from picsense.tasks.threads import in_threads

PICTURES, AT_ONCE, ROUNDS = 4096, 128, 5


@dataclass(frozen=True)
class LocalCheckpoint(Checkpoint):
    folder: Path

    def fetch(self, name: str = WEIGHTS_FILE, report: object = None) -> Path:
        return self.folder / name


class OnCpu(PictureTower):
    provider = CPU


def thumbnail(seed: int) -> bytes:
    patches = np.random.default_rng(seed).integers(256, size=(24, 32, 3), dtype=np.uint8)
    Image.fromarray(patches).resize((448, 336)).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def rate(embed: Callable[[Sequence[Image.Image]], object], thumbnails: Sequence[bytes]) -> float:
    seconds = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        for batch in batched(thumbnails, AT_ONCE):  # noqa: B911
            embed([Image.open(io.BytesIO(data)) for data in batch])
        seconds.append(time.perf_counter() - start)
    return len(thumbnails) / median(seconds)


torch.manual_seed(0)
model = SiglipVisionModel(SiglipVisionConfig()).eval()
with TemporaryDirectory() as folder, torch.inference_mode():
    weights = {
        f"vision_model.{k.removeprefix('vision_model.')}": v.numpy() for k, v in model.state_dict().items()
    }
    save_file(weights, Path(folder, WEIGHTS_FILE))
    checkpoint = LocalCheckpoint("random/siglip", "0", Path(folder))
    ours, exact = PictureTower(checkpoint), OnCpu(checkpoint, precision="float32")
    model.half().cuda()

    def theirs(pictures: Sequence[Image.Image]) -> np.ndarray:
        pixels = torch.from_numpy(np.stack(list(in_threads(exact.prepare, pictures)))).cuda()
        return model((pixels.half() / 127.5 - 1).permute(0, 3, 1, 2)).pooler_output.float().cpu().numpy()

    thumbnails = list(in_threads(thumbnail, range(PICTURES)))
    some = [Image.open(io.BytesIO(data)) for data in thumbnails[:40]]
    cosines = (ours.embed(some) * exact.embed(some)).sum(axis=1)
    print(
        f"{torch.cuda.get_device_name()}, {ours.provider}: least cosine to the CPU's float32 {cosines.min():.6f}"
    )
    rates = rate(ours.embed, thumbnails), rate(theirs, thumbnails)
    print("picsense {:.0f} pictures a second, PyTorch {:.0f}: {:.2f} times".format(*rates, np.divide(*rates)))
