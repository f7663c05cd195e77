"""The same two models in float32, under PyTorch and transformers. Arguments: TABLE PICTURES."""

import os
import sys
from pathlib import Path

os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}

import numpy as np
import pandas as pd
import torch
from PIL import Image
from transformers import AutoModel, AutoTokenizer

TEXT_MODEL, BATCH = "sentence-transformers/all-MiniLM-L6-v2", 16
MEAN, DEVIATION = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])

captions, paths = pd.read_csv(sys.argv[1])["caption"].tolist(), sorted(Path(sys.argv[2]).rglob("*.jpg"))
looks, meanings = AutoModel.from_pretrained("facebook/dinov2-small"), AutoModel.from_pretrained(TEXT_MODEL)
tokenizer = AutoTokenizer.from_pretrained(TEXT_MODEL)
with torch.inference_mode():
    for start in range(0, len(paths), BATCH):
        pixels = np.stack([Image.open(path).resize((224, 224)) for path in paths[start : start + BATCH]])
        looks(((torch.from_numpy(pixels) / 255 - MEAN) / DEVIATION).permute(0, 3, 1, 2))
        meanings(
            **tokenizer(
                captions[start : start + BATCH],
                padding=True,
                truncation=True,
                max_length=128,
                return_tensors="pt",
            )
        )
print(len(paths))
