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
    # Scaled ratings are tied but for their last bits, which the extended sums decide.
    tied = {}
    for seed in range(12):
        rc.set_seed(seed)
        raw = rc.sample_int(5, 160, replace=True).reshape(40, 4)
        tied[f"scale of ratings {seed}"] = (rc.scale, raw, {})
        tied[f"pam of scaled ratings {seed}"] = (rc.pam, rc.scale(raw), 4, {})
        tied[f"kmeans of scaled ratings {seed}"] = (rc.kmeans, rc.scale(raw), 4, {"nstart": 3})
        tied[f"Ward of scaled ratings {seed}"] = (rc.hclust, rc.dist(rc.scale(raw)), "ward.D2", {})
    # Whether the last digit shown is a zero, and so is dropped, turns on the 64th bit.
    halves = np.array(
        [
            float(f"{digits}{end}e{power}")
            for digits in range(123_456, 999_999, 17_389)
            for end in ("05", "95")
            for power in (-300, -16, -9, -7, -4, 33)
        ]
    )
    return {
        **tied,
        "printing halves": (rc.pam, [halves, halves, 2 * halves], 1, {}),
        "pearson": (rc.get_dist, iris.iloc[:20, :4], "pearson", {}),
        "agnes standardised": (rc.agnes, ratings[:25], {"stand": True}),
        "diana": (rc.diana, ratings[:25], {}),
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
