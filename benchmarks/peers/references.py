"""What transformers makes of a few inputs, in float32, for the tests of our graphs. Argument: the .npz to write."""

import os
import sys

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import numpy as np
import torch
from PIL import Image, ImageDraw
from transformers import AutoModel, AutoProcessor, AutoTokenizer

SIGLIP = "google/siglip2-base-patch16-224"
MINILM = {"english": "all-MiniLM-L6-v2", "multilingual": "paraphrase-multilingual-MiniLM-L12-v2"}
TEXTS = ["A man riding a horse", "Hund", "猫在睡觉", "a long sentence about the sea and " * 30]


def pictures():
    house = Image.new("RGB", (320, 240), "skyblue")
    pen = ImageDraw.Draw(house)
    pen.rectangle((0, 190, 320, 240), "green")
    pen.rectangle((90, 110, 210, 200), "white")
    pen.polygon([(75, 110), (150, 50), (225, 110)], "firebrick")
    pen.ellipse((250, 20, 300, 70), "gold")
    sign = Image.new("RGB", (320, 240), "navy")
    ImageDraw.Draw(sign).text((30, 90), "Harbour", "white", font_size=60)
    return [house, sign]


found = {"texts": TEXTS, "pictures": np.array(pictures())}
with torch.inference_mode():
    inputs = AutoProcessor.from_pretrained(SIGLIP)(
        text=[text.lower() for text in TEXTS],
        images=pictures(),
        padding="max_length",
        max_length=64,
        truncation=True,
        return_tensors="pt",
    )
    output = AutoModel.from_pretrained(SIGLIP)(**inputs)
    found |= {"picture tower": output.image_embeds.half(), "text tower": output.text_embeds.half()}
    for name, model in MINILM.items():
        tokenizer, network = (
            kind.from_pretrained(f"sentence-transformers/{model}") for kind in (AutoTokenizer, AutoModel)
        )
        tokens = (tokenizer(text, truncation=True, max_length=128, return_tensors="pt") for text in TEXTS)
        means = torch.cat([network(**one).last_hidden_state.mean(1) for one in tokens])
        found[name] = torch.nn.functional.normalize(means).half()
np.savez_compressed(sys.argv[1], **found)
