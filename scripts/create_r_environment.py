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
]


async def create(prefix: Path) -> None:
    """Solve `PACKAGES` and install them under `prefix`."""
    records = await solve(["conda-forge"], PACKAGES, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(create(Path(sys.argv[1]).resolve()))
