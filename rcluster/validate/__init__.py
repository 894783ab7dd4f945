"""Proving that a migrated analysis gives R's results, on your own data. It needs the extra ``r``.

`against_r` and `to_r` need R with its cluster package; `compare` needs no R. For whole scripts
there is the command ``rcluster-validate``, also run as ``python -m rcluster.validate``.
"""

from rcluster.validate._checks import against_r, compare, to_r
from rcluster.validate._report import Report
from rcluster.validate._session import RUnavailable

__all__ = ["RUnavailable", "Report", "against_r", "compare", "to_r"]
