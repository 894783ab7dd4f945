"""The report on a whole script: a summary for the terminal, and a page to sign."""

import base64
import collections
import datetime
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from rcluster.validate._checks import our_versions
from rcluster.validate._explanation import platform_note
from rcluster.validate._report import STYLE, page, tag
from rcluster.validate._scripts.findings import Finding, Status
from rcluster.validate._scripts.recorded import Run

AGREES, DIFFERS, COULD_NOT_RUN = range(3)

_MOST_LISTED = 40
_LONGEST_CODE = 110
_PAIRED = "Each script ran on its own files. Inputs, random states and results were compared."
_REPLAYED = "Each of R's calls was made again in rcluster, on R's inputs and from its random state."
_STYLE = """
.rcluster td { vertical-align: top; border-top: 1px solid #8884 }
.rcluster code { white-space: pre-wrap; overflow-wrap: anywhere }
.rcluster .open { background: #f802 }
.rcluster img { max-width: 100% }
"""


@dataclass(frozen=True)
class ScriptReport:
    """The findings on an R script: against a Python script, or else against its replay."""

    findings: list[Finding]
    in_r: Run
    here: Run | None

    @property
    def exit_status(self) -> int:
        """One of `AGREES`, `DIFFERS` and `COULD_NOT_RUN`."""
        if any(run.failure for run in self._runs):
            return COULD_NOT_RUN
        return AGREES if self.findings and not self._open else DIFFERS

    def __str__(self) -> str:
        lines = []
        groups = itertools.groupby(
            self.findings, lambda f: (f.status, f.r_line, f.python_line, f.r_code.partition("(")[0])
        )
        for _, group in groups:
            first, *rest = group
            code = (
                first.python_code
                if first.python_code and not self.here
                else first.r_code or first.python_code
            )
            times = f"  (and {len(rest)} more)" if rest else ""
            lines.append(
                f"{self._place(first):<27} {first.status:<16} {code[:_LONGEST_CODE]}{times}"
            )
        if len(lines) > _MOST_LISTED:
            lines[_MOST_LISTED:] = [
                f"... and {len(lines) - _MOST_LISTED} more, which --report lists"
            ]
        text = "\n\n".join(filter(None, ["\n".join(lines), *self._conclusions()]))
        return "".join(c if c.isprintable() or c == "\n" else " " for c in text)

    def to_html(self) -> str:
        """Return one self-contained page."""
        verdict, *details = self._conclusions()[::-1]
        versions = self.in_r.versions | our_versions()
        facts = [
            ("Date", f"{datetime.datetime.now().astimezone():%Y-%m-%d %H:%M %Z}"),
            ("Method", _PAIRED if self.here else _REPLAYED),
            ("Versions", ", ".join(f"{name} {version}" for name, version in versions.items())),
            ("First seed", f"{self.in_r.seed}, until a script sets its own"),
            *(
                (f"{side}: {name}", digest)
                for side, run in zip(("R", "Python"), self._runs, strict=False)
                for name, digest in run.hashes.items()
            ),
        ]
        header = "".join(
            tag("th", text) for text in ("Outcome", "Line", "R", "Line" * bool(self.here), "Python")
        )
        parts = [
            f'<div class="rcluster"><style>{STYLE}{_STYLE}</style>',
            tag("h1", verdict),
            *(tag("p", text) for text in reversed(details)),
            "<table>",
            *(f"<tr>{tag('th', name)}{tag('td', text)}</tr>" for name, text in facts),
            f"</table><h2>Calls</h2><table><tr>{header}</tr>",
            *(row for finding in self.findings for row in _rows(finding)),
            "</table><h2>Review</h2><p>Name, date and signature:</p></div>\n",
        ]
        return page("\n".join(parts))

    @property
    def _runs(self) -> list[Run]:
        return [self.in_r, self.here] if self.here else [self.in_r]

    @property
    def _open(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.status.agrees]

    def _place(self, finding: Finding) -> str:
        lines = {"R": finding.r_line, "Python": finding.python_line}
        return ", ".join(f"{side} line {line}" for side, line in lines.items() if line is not None)

    def _conclusions(self) -> list[str]:
        """Return the paragraphs that end in the verdict."""
        found = [f"{run.name} stopped: {run.failure}" for run in self._runs if run.failure]
        lacking = [f for f in self._open if f.status is Status.LACKING]
        if lacking:
            names = dict.fromkeys(f.r_code.partition("(")[0] for f in lacking)
            found.append(f"Not in rcluster: {', '.join(names)}")
        if others := [f for f in self._open if f.status is not Status.LACKING]:
            first = others[0]
            note = platform_note(
                self.in_r.versions["R"], [f for f in others if f.status is Status.DIFFERS]
            )
            found.append(
                f"First divergence, at {self._place(first)} ({first.status}): {first.cause}{note}"
            )
        return [*found, self._verdict()]

    def _verdict(self) -> str:
        counts = collections.Counter(finding.status for finding in self.findings)
        tally = ", ".join(f"{count} {status}" for status, count in counts.items())
        if self.exit_status == COULD_NOT_RUN:
            return f"Incomplete. Of the calls that were made: {tally or 'none'}."
        if not self.findings:
            return "Nothing was checked: there is no call of a function that rcluster has."
        verdict = "Identical" if self.exit_status == AGREES else "Not identical"
        return f"{verdict} to R. Of {len(self.findings)} calls: {tally}."


def _rows(finding: Finding) -> Iterator[str]:
    start = "<tr>" if finding.status.agrees else '<tr class="open">'
    sides = (finding.r_line, finding.r_code), (finding.python_line, finding.python_code)
    cells = (f"{tag('td', str(line or ''))}<td>{tag('code', code)}</td>" for line, code in sides)
    yield f"{start}{tag('td', finding.status)}{''.join(cells)}</tr>"
    if finding.cause:
        yield f'{start}<td></td><td colspan="4">{tag("code", finding.cause)}</td></tr>'
    if any(finding.figures):
        images = (
            f'<img alt="{side}" src="data:image/png;base64,{base64.b64encode(png).decode()}">'
            if png
            else ""
            for side, png in zip(("R's figure", "rcluster's figure"), finding.figures, strict=True)
        )
        yield "<tr><td></td>" + "".join(f"<td></td><td>{image}</td>" for image in images) + "</tr>"
