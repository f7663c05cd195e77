"""Embeds the vocabulary's names, which ship with picsense so that no user waits for them.

python -m benchmarks.vocabulary
"""

from pathlib import Path

import numpy as np

from picsense.storage.segments import quantised
from picsense.tasks.models.siglip import TEXTS
from picsense.tasks.tags.vocabulary import EMBEDDINGS_FILE, prompt, vocabulary

if __name__ == "__main__":
    embedded = quantised(TEXTS.embed([prompt(name) for name in [*vocabulary().glossed, ""]]))
    np.savez(Path("tasks/tags") / EMBEDDINGS_FILE.name, embeddings=embedded[:-1], empty=embedded[-1])
