"""large_kmeans on a CUDA device, beside flash-kmeans: ``python -m benchmarks.gpu``."""

import timeit
import warnings
from collections.abc import Iterator

import numpy as np
import psutil
import torch
from flash_kmeans import batch_kmeans_Euclid

import rcluster as rc
from benchmarks.timing import HEADER, Race, seconds
from benchmarks.workloads import embeddings, noise, patches

ITERATIONS = 20
H100_PEAK = 989e12  # dense float16 operations a second, of the SXM card


def distinct_rows(x: np.ndarray, k: int) -> np.ndarray:
    """Draw the start that both sides get."""
    rng = np.random.default_rng(0)
    return rng.permutation(np.unique(x[rng.integers(len(x), size=4 * k)], axis=0))[:k]


def ours(x: object, start: np.ndarray) -> rc.Kmeans:
    """Run the fixed work; the labels come back to the host, so the card has finished."""
    return rc.large_kmeans(x, len(start), init=start, iter_max=ITERATIONS, tol=0, device="cuda")


def race(name: str, x: np.ndarray, k: int, target: float) -> Race:
    """Race on float32 rows that are on the card already; the objectives must be within 0.5%."""
    start, rows = distinct_rows(x, k), torch.tensor(x, device="cuda")

    def theirs() -> torch.Tensor:
        first = torch.tensor(start, device="cuda")[None]
        found = batch_kmeans_Euclid(rows[None], k, ITERATIONS, tol=0.0, init_centroids=first)
        return found[1][0].cpu()

    centres = theirs().cuda()
    objective = sum(
        torch.cdist(part.double(), centres.double()).amin(dim=1).square().sum().item()
        for part in rows.split(100_000)
    )
    agrees = ours(rows, start).tot_withinss < 1.005 * objective
    times = seconds(theirs), seconds(lambda: ours(rows, start))
    share = 2 * x.size * k * (ITERATIONS + 1) / times[1] / H100_PEAK
    task = f"{name} {len(x):,} x {x.shape[1]}, k = {k:,}; {share:.0%} of an H100's peak"
    return Race(task, "flash-kmeans", *times, target, agrees)


def larger_than_the_card(k: int = 1000) -> Race:
    """Race rows that must be sent again for every pass against sending them alone."""
    piece = embeddings(1_000_000, 128, 0)
    x = np.tile(piece, (1 + torch.cuda.mem_get_info()[1] // piece.nbytes, 1))
    pinned, start = torch.tensor(piece).pin_memory(), distinct_rows(piece, k)
    sending = seconds(lambda: pinned.cuda()) * len(x) / len(piece) * (ITERATIONS + 4)
    taken = timeit.timeit(lambda: ours(x, start), number=1)
    return Race(f"embeddings {len(x):,} x 128, streamed", "the bus", sending, taken, None, True)


def races() -> Iterator[Race]:
    """Yield every race, then the run from the host against a second, and one beyond the card."""
    x = embeddings(10_000_000, 128, 0)
    yield race("embeddings", x, 1000, 2)
    yield race("patches", patches(), 512, 2)
    yield race("noise", noise(2_000_000, 128, 0), 1000, 1)
    start = distinct_rows(x, 1000)
    yield Race("embeddings from the host", "the limit", 1, seconds(lambda: ours(x, start)), 1, True)
    if psutil.virtual_memory().available > 1.3 * torch.cuda.mem_get_info()[1]:
        yield larger_than_the_card()


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "large_kmeans did not converge")
    print(torch.cuda.get_device_name(), HEADER, sep="\n\n")
    for line in races():
        print(line, flush=True)
