"""Gather the pages of the site in build/pages, running each vignette for its output and figures."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = ROOT / "build" / "pages"
MODULES = ("rcluster", "rcluster.validate", "rcluster.estimators")


def render(script: Path) -> str:
    """Run a vignette, and return a page of its code, its printout and the figures it saved."""
    earlier = set(script.parent.glob("output/*.png"))
    printed = subprocess.check_output([sys.executable, script], text=True)
    figures = sorted(set(script.parent.glob("output/*.png")) - earlier)
    parts = [f"# {script.name}", f"```python\n{script.read_text(encoding='utf-8')}```"]
    if (original := script.with_suffix(".R")).exists():
        parts += ["## In R", f"```r\n{original.read_text(encoding='utf-8')}```"]
    parts += ["## Output", f"```text\n{printed}```"]
    return "\n\n".join(parts + [f"![{path.stem}](output/{path.name})" for path in figures])


if __name__ == "__main__":
    shutil.rmtree(PAGES, ignore_errors=True)
    for folder in ("docs", "vignettes"):
        shutil.copytree(ROOT / folder, PAGES / folder, ignore=shutil.ignore_patterns("output"))
    for name in ("README.md", "CHANGELOG.md"):
        shutil.copy(ROOT / name, PAGES)
    for script in sorted(PAGES.glob("vignettes/*.py")):
        script.with_suffix(".md").write_text(render(script), encoding="utf-8")
    reference = ["# Reference", *(f"::: {module}" for module in MODULES)]
    (PAGES / "reference.md").write_text("\n\n".join(reference), encoding="utf-8")
