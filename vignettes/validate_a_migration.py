"""Proving, step by step, that a migrated analysis gives R's results. This one needs R.

The R script was:

    us <- scale(USArrests)
    set.seed(123)
    km <- kmeans(us, 4, nstart = 25)
    summary(silhouette(km$cluster, dist(us)))
    clara(votes.repub, 3, correct.d = TRUE)
"""

from pathlib import Path

import rcluster as rc
from rcluster.validate import against_r

OUTPUT = Path(__file__).with_name("output")
OUTPUT.mkdir(exist_ok=True)

# %% Wrap each call. It runs in both languages, and `.result` feeds the next step.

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
