"""Other ways to cluster stored vectors. Arguments: METHOD INPUTS. Prints seconds, without imports and warm-up."""

import sys
import time
import warnings
from statistics import median

import numpy as np
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

warnings.simplefilter("ignore")
SENSES, GROUPS = 8, 5


def in_each(texts, meanings, looks, find_senses, find_groups):
    terms = TfidfVectorizer(
        stop_words="english", ngram_range=(1, 3), min_df=2, max_features=384
    ).fit_transform(texts)
    senses = find_senses(np.hstack([normalize(meanings), terms.astype(np.float32).toarray()]))
    return [
        find_groups(normalize(looks[senses == sense]))
        for sense in set(senses)
        if (senses == sense).sum() > 15
    ]


def k_means(*inputs):
    return in_each(
        *inputs, KMeans(SENSES, random_state=0).fit_predict, KMeans(GROUPS, random_state=0).fit_predict
    )


def umap_hdbscan(*inputs):
    from umap import UMAP

    return in_each(
        *inputs,
        lambda rows: HDBSCAN(10).fit_predict(UMAP(n_components=5).fit_transform(rows)),
        HDBSCAN().fit_predict,
    )


def bertopic(texts, meanings, _):
    from bertopic import BERTopic

    return BERTopic().fit(texts, normalize(meanings))


def seconds(method, inputs):
    start = time.perf_counter()
    method(*inputs)
    return time.perf_counter() - start


if __name__ == "__main__":
    stored, method = np.load(sys.argv[2]), globals()[sys.argv[1]]
    inputs = (
        stored["texts"].tolist(),
        stored["meanings"].astype(np.float32),
        stored["looks"].astype(np.float32),
    )
    method(*(each[:5000] for each in inputs))  # numba compiles here
    print(median(seconds(method, inputs) for _ in range(1 if method is bertopic else 9)))
