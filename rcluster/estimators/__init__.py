"""scikit-learn estimators for `pam`, `clara` and `large_kmeans`; they need the extra ``sklearn``.

Everything here counts from 0, and nothing changes R's random stream.
"""

from rcluster.estimators._clara import CLARA
from rcluster.estimators._kmeans import KMeans
from rcluster.estimators._kmedoids import KMedoids
from rcluster.estimators._minibatch import MiniBatchKMeans

__all__ = ["CLARA", "KMeans", "KMedoids", "MiniBatchKMeans"]
