"""Proving that a migrated analysis gives R's results. This one needs R.

The analysis is usarrests.R, beside this file.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import rcluster as rc
from rcluster.validate import against_r

SCRIPT = Path(__file__).with_name("usarrests.R")
OUTPUT = Path(__file__).with_name("output")
OUTPUT.mkdir(exist_ok=True)


def validate(*arguments):
    """Do what typing ``rcluster-validate ...`` in a terminal does."""
    command = [sys.executable, "-m", "rcluster.validate", *map(str, arguments)]
    print(subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout)


# %% Can it migrate? Each of its calls is replayed, and a first port is written.

port = Path(tempfile.mkdtemp(), "usarrests.py")
validate(SCRIPT, "--draft", port)
print(port.read_text())

# %% Is the port right? Both scripts run, and the page is there to file with the review.

validate(SCRIPT, port, "--report", OUTPUT / "validation_script.html")

# %% A slip in the port is traced to its line.

port.write_text(port.read_text().replace("nstart=25", "nstart=5"))
validate(SCRIPT, port)

# %% In a notebook, wrap single calls. Each runs in both languages, and `.result` feeds the next.

reports = {"scale": against_r(rc.scale, rc.data("USArrests"))}
us = reports["scale"].result
rc.set_seed(123)
reports["kmeans"] = against_r(rc.kmeans, us, 4, nstart=25)
reports["silhouette"] = against_r(rc.silhouette, reports["kmeans"].result.cluster, rc.dist(us))
print(reports["kmeans"], end="\n\n")

# %% This step differs. The report says why, names the rows, and confirms that the option
# r_faults=True would give R's labels, should the review need them unchanged.

reports["clara"] = against_r(rc.clara, rc.data("votes.repub"), 3, correct_d=True)
print(reports["clara"].explanation)

# %% Each report saves as one page, to file with the review.

for step, report in reports.items():
    report.save(OUTPUT / f"validation_{step}.html")
