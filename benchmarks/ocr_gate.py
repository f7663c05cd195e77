"""Fit the logistic regression that tells from a picture's embedding whether it holds text.

python -m benchmarks.ocr_gate FOLDER... > tasks/models/siglip_text_gate.json

The labels are what OCR itself reads. As photos seldom have text, some get made-up words drawn on them.
"""

import io
import json
import random
import string
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from benchmarks.paper_scaling import sample
from picsense.tasks.models.siglip import PICTURES
from picsense.tasks.ocr.paddle import read_text
from picsense.tasks.visual.decode import THUMBNAIL_SIDE, decode
from picsense.tasks.visual.describe import describe

PICTURES_A_FOLDER = 200
LETTERED_SHARE = 0.3
LEAST_LETTERS = 4


def lettered(picture: Image.Image, fonts: list[str], chance: random.Random) -> bytes:
    picture = picture.resize((picture.width * 2, picture.height * 2))
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 9))) for _ in range(4)]
    text = chance.choice([str.lower, str.title, str.upper])(" ".join(words[: chance.randint(1, 4)]))
    font = ImageFont.truetype(chance.choice(fonts), max(picture.size) * chance.uniform(0.025, 0.08))
    ink, ground = chance.sample(["white", chance.choice(["black", "navy", "firebrick", "darkgreen"])], 2)
    place = (chance.uniform(0, 0.5) * picture.width, chance.uniform(0, 0.9) * picture.height)
    pen, style = ImageDraw.Draw(picture), chance.choice(["bare", "outlined", "boxed"])
    if style == "boxed":
        pen.rectangle(pen.textbbox(place, text, font, stroke_width=4), ground)
    pen.text(place, text, ink, font, stroke_width=2 * (style == "outlined"), stroke_fill=ground)
    picture.save(content := io.BytesIO(), "JPEG")
    return content.getvalue()


def has_text(content: bytes) -> bool:
    text = read_text(decode(content, 2 * THUMBNAIL_SIDE).thumbnail, 480, most_length=20)
    return sum(map(str.isalpha, text)) >= LEAST_LETTERS


def main() -> None:
    listed = subprocess.run(["fc-list", "-f", "%{file}\n", ":lang=en"], capture_output=True, text=True)
    fonts, chance = sorted(listed.stdout.splitlines()), random.Random(0)
    rows = []
    for number, path in enumerate(
        path for folder in sys.argv[1:] for path in sample(Path(folder))[:PICTURES_A_FOLDER]
    ):
        rows.append((content := path.read_bytes(), has_text(content), number))
        if not rows[-1][1] and chance.random() < LETTERED_SHARE and path.suffix == ".jpg":
            rows.append((lettered(decode(content).thumbnail, fonts, chance), True, number))
    contents, labels, originals = zip(*rows, strict=True)
    embeddings = PICTURES.embed([Image.open(io.BytesIO(describe(content)[1])) for content in contents])
    gate = LogisticRegression(alpha=0.03, max_iter=1000)
    chances = cross_val_predict(
        gate, embeddings, labels, groups=originals, cv=GroupKFold(), method="predict_proba"
    )
    for least in (0.1, 0.2, 0.3, 0.5, 0.8):
        passed, text = chances[:, 1] >= least, np.array(labels)
        print(
            f"{least}: {passed[text].mean():.0%} with text, {passed[~text].mean():.0%} without",
            file=sys.stderr,
        )
    gate.fit(embeddings, labels)
    print(
        json.dumps(
            {
                "bias": round(float(gate.intercept_[0]), 3),
                "weights": gate.coef_[0].astype(float).round(3).tolist(),
            }
        )
    )


if __name__ == "__main__":
    main()
