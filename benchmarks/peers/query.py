"""Other ways to answer a request, models included. Arguments: METHOD INPUTS.

Prints the median seconds at the faster precision, without imports, loading and warm-up.
"""

import os
import sys
import time
from statistics import median

os.environ |= {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "TRANSFORMERS_VERBOSITY": "error",
}

import numpy as np
import torch
from cluster import k_means
from precision import faster_precision
from sklearn.cluster import HDBSCAN
from transformers import AutoModel, AutoTokenizer, SiglipTextModel

QUERY_MODEL, TEXT_MODEL = "google/siglip2-base-patch16-224", "sentence-transformers/all-MiniLM-L6-v2"
RESULTS, BATCH = 1000, 32


def search(stored, precision):
    """The text tower, FAISS, then TF-IDF and k-means twice."""
    import faiss

    model, tokenizer = (
        SiglipTextModel.from_pretrained(QUERY_MODEL, dtype=precision),
        AutoTokenizer.from_pretrained(QUERY_MODEL),
    )
    texts, meanings, pictures = stored["texts"], stored["meanings"], stored["pictures"]
    index = faiss.IndexFlatIP(pictures.shape[1])
    index.add(pictures)

    def answer(query):
        tokens = tokenizer(str(query), padding="max_length", max_length=64, return_tensors="pt")
        found = index.search(model(tokens.input_ids).pooler_output.float().numpy(), RESULTS)[1][0]
        return k_means(texts[found].tolist(), meanings[found], pictures[found])

    return answer


def cluster(_, precision):
    """MiniLM, UMAP and HDBSCAN, as BERTopic chains them."""
    from umap import UMAP

    model, tokenizer = (
        AutoModel.from_pretrained(TEXT_MODEL, dtype=precision),
        AutoTokenizer.from_pretrained(TEXT_MODEL),
    )

    def answer(texts):
        texts, rows = sorted(map(str, texts), key=len), []
        for start in range(0, len(texts), BATCH):
            tokens = tokenizer(
                texts[start : start + BATCH],
                padding=True,
                truncation=True,
                max_length=128,
                return_tensors="pt",
            )
            rows.append((model(**tokens).last_hidden_state * tokens.attention_mask[..., None]).sum(1).float())
        return HDBSCAN().fit_predict(
            UMAP(n_components=5, metric="cosine").fit_transform(np.concatenate(rows))
        )

    return answer


def seconds(answer, requests):
    readings = []
    for request in requests:
        start = time.perf_counter()
        answer(request)
        readings.append(time.perf_counter() - start)
    return median(readings[1:])


method, stored = globals()[sys.argv[1]], dict(np.load(sys.argv[2]))
with torch.inference_mode():
    print(seconds(method(stored, faster_precision()), stored["requests"]))
