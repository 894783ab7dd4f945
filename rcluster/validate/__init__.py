"""Running a call in live R beside Python, and comparing the two.

The conformance suite is built on this package. It needs R and the extra ``r``.
"""

from rcluster.validate._comparison import Comparison, side_by_side
from rcluster.validate._session import RSession, RUnavailable

__all__ = ["Comparison", "RSession", "RUnavailable", "side_by_side"]
