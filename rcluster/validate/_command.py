"""The command ``rcluster-validate``."""

import argparse
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path

from rcluster._api.saving import write_whole
from rcluster.validate._comparison import RECORDER
from rcluster.validate._scripts.draft import Draft, tables_folder
from rcluster.validate._scripts.findings import Finding
from rcluster.validate._scripts.pairing import paired_findings
from rcluster.validate._scripts.r_side import read_record
from rcluster.validate._scripts.replay import replay
from rcluster.validate._scripts.report import COULD_NOT_RUN, ScriptReport
from rcluster.validate._scripts.running import Conditions, run_python, run_r
from rcluster.validate._session import RUnavailable

_R_SUFFIXES = (".r", ".rmd", ".qmd")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "rcluster-validate",
        formatter_class=argparse.RawDescriptionHelpFormatter,  # which keeps a long path whole
        description="Run an R analysis unchanged, and check its clustering calls against\n"
        "rcluster: by replaying them, or against your Python port.",
        epilog="Exit status: 0 if everything agrees, 1 for a difference or anything left\n"
        "unchecked, 2 if a script could not be run to its end.",
    )
    add = parser.add_argument
    add("r", type=Path, metavar="analysis.R", help="an .R, .Rmd or .qmd file, or a .record of one")
    add("python", type=Path, metavar="analysis.py", nargs="?", help="its port")
    add("--draft", type=Path, metavar="NEW.py", help="write a port of the recorded calls")
    add("--report", type=Path, metavar="FILE.html", help="write the whole report, with figures")
    add("--seed", type=int, default=1, help="for scripts that set none (default: 1)")
    add("--time-limit", type=float, default=600, metavar="SECONDS", help="for each (default: 600)")
    add("--directory", type=Path, help="where the scripts run (default: each in its own folder)")
    add(
        "--recorder",
        action="version",
        version=str(RECORDER).replace("%", "%%"),
        help="show where record.R is, for an R elsewhere",
    )
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Validate, print the summary, and return the exit status."""
    given = _parser().parse_args(arguments)
    try:
        _check(given)
        report = validated(given)
        print(
            str(report)
            .encode(sys.stdout.encoding or "utf-8", "replace")
            .decode(sys.stdout.encoding or "utf-8")
        )
        if given.report:
            write_whole(given.report.absolute(), report.to_html().encode(errors="replace"))
    except (OSError, ValueError, RUnavailable) as error:
        print(f"rcluster-validate: {error}", file=sys.stderr)
        return COULD_NOT_RUN
    except Exception:  # Python's own status, 1, would claim that a difference was found
        traceback.print_exc()
        return COULD_NOT_RUN
    return report.exit_status


def validated(given: argparse.Namespace) -> ScriptReport:
    """Run what `given` asks for, and write the draft."""
    conditions = Conditions(given.seed, given.time_limit, given.directory, bool(given.report))
    is_script = given.r.suffix.lower() in _R_SUFFIXES
    in_r = run_r(given.r, conditions) if is_script else read_record(given.r)
    if given.python:
        here = run_python(given.python, conditions._replace(seed=in_r.seed))
        return ScriptReport(paired_findings(in_r, here), in_r, here)
    findings: list[Finding] = []
    draft = Draft(in_r)
    for statement, calls, translator in replay(in_r, conditions.wants_figures):
        findings += [each.finding for each in calls if each.finding]
        draft.add(statement, calls, translator.variables)
    if given.draft:
        draft.write(given.draft)
    return ScriptReport(findings, in_r, None)


def _check(given: argparse.Namespace) -> None:
    """Refuse at once what would otherwise fail after the scripts have run."""
    for script in filter(None, (given.r, given.python)):
        if not script.is_file():
            raise FileNotFoundError(f"there is no file {script}")
    if given.r.suffix == ".py" or (given.python and given.python.suffix != ".py"):
        raise ValueError("give the R script first, and then its port as a .py file")
    if given.python and given.draft:
        raise ValueError("--draft writes the Python script, so give only the R script with it")
    if not (given.time_limit > 0 and abs(given.seed) < 2**31):
        raise ValueError("--time-limit must be positive, and --seed one of R's integers")
    for path, suffixes in ((given.draft, (".py",)), (given.report, (".html", ".htm"))):
        if path and path.suffix.lower() not in suffixes:
            raise ValueError(f"{path} must end in {suffixes[0]}")
        if path and not path.absolute().parent.is_dir():
            raise FileNotFoundError(f"there is no folder {path.parent}")
    for path in (given.draft, tables_folder(given.draft)) if given.draft else ():
        if path.exists():
            raise FileExistsError(f"{path} exists, and a draft never overwrites anything")
