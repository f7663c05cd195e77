"""Embeds the vocabulary's names, which ship with picsense so that no user waits for them.

python -m benchmarks.vocabulary
"""

import numpy as np

from picsense.storage.segments import quantised
from picsense.tasks.models.siglip import TEXTS
from picsense.tasks.tags.vocabulary import EMBEDDINGS_FILE, NAMES_FILE, prompt, vocabulary

if __name__ == "__main__":
    embeddings = TEXTS.embed([prompt(name) for name in vocabulary().glossed])
    np.savez(NAMES_FILE.resolve().with_name(EMBEDDINGS_FILE.name), embeddings=quantised(embeddings))
