"""The report of a comparison, as text and as a page."""

import html
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

STYLE = """
.rcluster { font-family: system-ui, sans-serif; max-width: 100em }
.rcluster pre { background: #8881; padding: .7em; overflow-x: auto }
.rcluster table { border-collapse: collapse }
.rcluster td, .rcluster th { padding: .2em 1.2em .2em 0; text-align: left }
.rcluster .sides { display: grid; grid-template-columns: 1fr 1fr; gap: 1em }
.rcluster .sides div { min-width: 0 }
"""


def tag(name: str, text: str) -> str:
    """Return an element that shows `text` as it is."""
    return f"<{name}>{html.escape(text)}</{name}>"


def page(body: str) -> str:
    """Return a whole page."""
    return f'<!DOCTYPE html>\n<meta charset="utf-8">\n<title>rcluster against R</title>\n{body}'


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """How a result compares with R's. It prints as text, and shows as a page in a notebook.

    Attributes
    ----------
    differences : list of str
        Every difference found.
    explanation : str
        What kind of difference it is, and which rows it concerns.
    table : pandas.DataFrame
        For each compared component, whether it is ``identical`` and its ``largest difference``.
    result : object
        What rcluster returned; None if it raised.
    printout, r_printout : str or None
    seconds, r_seconds : float or None
        A first call's time includes compiling.
    versions : dict
    r_code : str
        The call that R ran, or where its result came from.

    Examples
    --------
    >>> from rcluster.validate import against_r
    >>> against_r(rc.dist, rc.data("ruspini")).differences
    []
    """

    differences: list[str]
    explanation: str
    table: pd.DataFrame
    result: object
    printout: str | None
    r_printout: str | None
    seconds: float | None
    r_seconds: float | None
    versions: Mapping[str, str]
    r_code: str

    @property
    def identical(self) -> bool:
        """Whether both sides gave a result, and no difference was found."""
        return self.result is not None and not self.differences

    def save(self, path: str | PathLike[str]) -> None:
        """Write the report as one self-contained HTML page, whose name must end in ``.html``."""
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise ValueError(
                f"a report is an HTML page, so its name must end in .html, unlike {path}; "
                "str(report) gives it as text"
            )
        Path(path).write_text(page(self._repr_html_()), encoding="utf-8")

    def __repr__(self) -> str:
        table = [] if self.table.empty else [self.table.to_string(na_rep="")]
        found = ["\n".join(f"- {text}" for text in self.differences)] if self.differences else []
        parts = [
            f"{self._verdict()}: {self.r_code}",
            self.explanation,
            *table,
            *found,
            self._facts(),
        ]
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        sides = {"rcluster": self.printout, "R": self.r_printout}
        printouts = (
            f"<div>{tag('h3', name)}{tag('pre', text)}</div>"
            for name, text in sides.items()
            if text
        )
        parts = [
            f'<div class="rcluster"><style>{STYLE}</style>',
            tag("h2", self._verdict()),
            tag("pre", self.r_code),
            tag("p", self.explanation),
            "" if self.table.empty else self.table.to_html(border=0, na_rep=""),
            *(tag("pre", text) for text in self.differences),
            f'<div class="sides">{"".join(printouts)}</div>',
            tag("pre", self._facts()),
            "</div>\n",
        ]
        return "\n".join(parts)

    def _verdict(self) -> str:
        return "Identical to R" if self.identical else "Not identical to R"

    def _facts(self) -> str:
        times = {"rcluster": self.seconds, "R": self.r_seconds}
        timed = ", ".join(
            f"{name} {time:.3g} s" for name, time in times.items() if time is not None
        )
        versions = ", ".join(f"{name} {version}" for name, version in self.versions.items())
        return f"Time: {timed}\nVersions: {versions}" if timed else f"Versions: {versions}"
