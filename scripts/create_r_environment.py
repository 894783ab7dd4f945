"""Create a private conda-forge environment holding Python, rpy2 and the reference R."""

import asyncio
import sys
from pathlib import Path

from rattler import VirtualPackage, install, solve

PACKAGES = [
    "python=3.12",
    "pip",
    "rpy2",
    "r-base=4.5",
    "r-cluster=2.1.8",
    "r-factoextra=2.0",
    "r-fpc",
    "r-dbscan",
    "r-dendextend",
    "r-factominer",
    "r-mclust",
]
# It is plain R and runs in any version, but conda-forge has packaged it only for older ones.
UNPINNED = "r-nbclust"


async def create(prefix: Path) -> None:
    """Solve `PACKAGES` and install them under `prefix`."""
    machine = VirtualPackage.detect()
    records = await solve(["conda-forge"], PACKAGES, virtual_packages=machine)
    beside = await solve(["conda-forge"], [UNPINNED], virtual_packages=machine)
    records += [record for record in beside if record.name.normalized == UNPINNED]
    await install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(create(Path(sys.argv[1]).resolve()))
