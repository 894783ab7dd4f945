"""The calls whose results in R `conformance/record.py` stores, to be checked without R."""

import json
import lzma
from pathlib import Path

import numpy as np

import rcluster as rc
from rcluster._r_objects.values import NUMERIC_KINDS, RValue

ANSWERS = Path(__file__).with_name("r_answers.json.xz")
SEED = 20


def calls():
    """Return, by name, a function with its arguments. Each is run after ``set_seed(SEED)``."""
    ratings = (np.arange(180) * 7 % 11 % 5 + 1).reshape(60, 3)
    iris, votes = rc.data("iris").iloc[::2], rc.data("votes.repub").iloc[:, -8:]
    variants = {
        f"pam variant {variant}": (rc.pam, iris, 5, {"metric": "manhattan", "pamonce": variant})
        for variant in range(7)
    }
    methods = {
        f"dist {method}": (rc.dist, votes.head(12), method, {"p": 3})
        for method in ("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski")
    }
    return {
        **variants,
        **methods,
        "pam with ties": (rc.pam, ratings, 6, {"nstart": 3}),
        "pam with NAs": (rc.pam, votes, 3, {"stand": True}),
        "pam of distances": (rc.pam, rc.dist(rc.data("agriculture")), 3, {}),
        "clara with ties": (rc.clara, ratings, 5, {"sampsize": 20, "rngR": True}),
        "clara with NAs": (rc.clara, votes, 3, {"pamLike": True, "correct_d": True}),
        "silhouette": (rc.silhouette, ratings[:, 0], rc.dist(ratings), {}),
        "scale": (rc.scale, votes, True, {}),
        "rnorm": (rc.rnorm, 20, 5, {}),
        "weighted sample": (rc.sample_int, 60, 20, {"prob": ratings[:, 1]}),
    }


def save(answers):
    def plain(value):
        return value.tolist() if isinstance(value, np.ndarray) else vars(value)

    ANSWERS.write_bytes(lzma.compress(json.dumps(answers, default=plain).encode()))


def load():
    def restored(entry):
        if set(entry) != {"kind", "data", "attributes"}:
            return entry
        data = np.array(entry["data"]) if entry["kind"] in NUMERIC_KINDS else entry["data"]
        return RValue(entry["kind"], data, entry["attributes"])

    return json.loads(lzma.decompress(ANSWERS.read_bytes()), object_hook=restored)
