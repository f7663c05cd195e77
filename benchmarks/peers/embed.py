"""The same models under PyTorch and transformers.

PICTURES prints the faster precision, and its seconds a picture for the picture model alone.
PICTURES PRECISION TABLE embeds all the pictures, and the table's captions.
"""

import os
import sys
import time
from itertools import batched
from pathlib import Path

os.environ |= {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "TRANSFORMERS_VERBOSITY": "error",
}

import numpy as np
import pandas as pd
import torch
from PIL import Image
from precision import faster_precision
from transformers import AutoModel, AutoTokenizer, SiglipVisionModel

PICTURE_MODEL, TEXT_MODEL = "google/siglip2-base-patch16-224", "sentence-transformers/all-MiniLM-L6-v2"
BATCH, TIMED_BATCHES = 16, 4


def pixels(paths, precision):
    squares = np.stack([Image.open(path).resize((224, 224), Image.Resampling.BILINEAR) for path in paths])
    return (torch.from_numpy(squares) / 127.5 - 1).permute(0, 3, 1, 2).to(getattr(torch, precision))


def seconds_a_picture(paths, precision):
    model = SiglipVisionModel.from_pretrained(PICTURE_MODEL, dtype=precision)
    model(batch := pixels(paths[:BATCH], precision))
    start = time.perf_counter()
    for _ in range(TIMED_BATCHES):
        model(batch)
    return (time.perf_counter() - start) / (TIMED_BATCHES * len(batch))


def embed_all(paths, precision, table):
    pictures = SiglipVisionModel.from_pretrained(PICTURE_MODEL, dtype=precision)
    texts, tokenizer = (
        AutoModel.from_pretrained(TEXT_MODEL, dtype=precision),
        AutoTokenizer.from_pretrained(TEXT_MODEL),
    )
    for batch in batched(paths, BATCH, strict=False):
        pictures(pixels(batch, precision))
    for batch in batched(pd.read_csv(table)["caption"], BATCH, strict=False):
        texts(**tokenizer(list(batch), padding=True, truncation=True, max_length=128, return_tensors="pt"))


folder, *options = sys.argv[1:]
with torch.inference_mode():
    paths = sorted(Path(folder).rglob("*.jpg"))
    if options:
        embed_all(paths, *options)
    else:
        faster = faster_precision()
        print(seconds_a_picture(paths, faster), faster)
