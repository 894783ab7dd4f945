"""The inputs of the races."""

from typing import Any

import numpy as np
import pandas as pd

import rcluster as rc


def blobs(n: int, p: int, groups: int, seed: int) -> np.ndarray:
    """Overlapping Gaussian groups, like a standardised customer table."""
    rng = np.random.default_rng(seed)
    centres = rng.normal(0, 1.5, (groups, p))
    rows = centres[rng.integers(groups, size=n)]
    for start in range(0, n, 100_000):  # in pieces, so as not to raise the peak of memory
        piece = rows[start : start + 100_000]
        piece += rng.standard_normal(piece.shape)
    return rows


def embeddings(n: int, p: int, seed: int, topics: int = 2000) -> np.ndarray:
    """Unit vectors with uneven topics and a decaying spectrum, like text embeddings."""
    rng = np.random.default_rng(seed)
    shares = 1 / np.arange(10, topics + 10)
    x = rng.standard_normal((topics, p), np.float32)[rng.choice(topics, n, p=shares / shares.sum())]
    x += rng.standard_normal((n, p), np.float32)
    x *= np.arange(1, p + 1, dtype=np.float32) ** -0.5
    x = x @ np.linalg.qr(rng.standard_normal((p, p)))[0].astype(np.float32)
    return x / np.linalg.norm(x, axis=1, keepdims=True)


def noise(n: int, p: int, seed: int) -> np.ndarray:
    """No structure at all: the worst case for every kind of pruning."""
    return np.random.default_rng(seed).standard_normal((n, p), np.float32)


def pixels() -> np.ndarray:
    """The 273,280 RGB pixels of scikit-learn's photograph of a temple, full of duplicates."""
    from sklearn.datasets import load_sample_image

    return load_sample_image("china.jpg").reshape(-1, 3).astype(np.float64)


def patches() -> np.ndarray:
    """Every 8 x 8 patch of that photograph, as for a visual codebook."""
    image = pixels().reshape(427, 640, 3).astype(np.float32)
    return np.lib.stride_tricks.sliding_window_view(image, (8, 8, 3)).reshape(-1, 192)


def tokens() -> np.ndarray:
    """The 30,522 word-piece embeddings of all-MiniLM-L6-v2, downloaded from Hugging Face."""
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    path = hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "model.safetensors")
    with safe_open(path, framework="numpy") as weights:
        return weights.get_tensor("embeddings.word_embeddings.weight")


def tutorial_frame() -> pd.DataFrame:
    """The 500 points of the CLARA tutorial."""
    rc.set_seed(1234)
    near = np.column_stack([rc.rnorm(200, 0, 8), rc.rnorm(200, 0, 8)])
    far = np.column_stack([rc.rnorm(300, 50, 8), rc.rnorm(300, 50, 8)])
    names = [f"S{i}" for i in range(1, 501)]
    return pd.DataFrame(np.vstack([near, far]), columns=["x", "y"], index=names)


def tf_idf(n: int, p: int, seed: int, topics: int = 200, words: int = 120) -> Any:
    """Sparse unit rows of about `words` Zipf-distributed terms, two in five of them a topic's."""
    from scipy.sparse import csr_array
    from sklearn.feature_extraction.text import TfidfTransformer

    rng = np.random.default_rng(seed)
    lengths = rng.poisson(words * rng.gamma(4, 1 / 4, n))
    rows = np.arange(n, dtype=np.int32).repeat(lengths)
    ranks = (float(p) ** rng.random(rows.size)).astype(np.int64) - 1
    of_topic = (ranks * 7919 + rng.integers(p, size=topics)[rng.integers(topics, size=n)][rows]) % p
    terms = np.where(rng.random(rows.size) < 0.4, of_topic, ranks).astype(np.int32)
    return TfidfTransformer().fit_transform(csr_array((np.ones(rows.size), (rows, terms)), (n, p)))
