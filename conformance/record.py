"""Store R's answers to the calls in `tests/recorded.py`: ``python -m conformance.record``."""

import rcluster as rc
from rcluster.validate._comparison import side_by_side
from rcluster.validate._session import RSession
from tests import recorded


class Recorder(RSession):
    """Remembers R's last reply."""

    def attempt(self, code, /, **bindings):
        self.last = super().attempt(code, **bindings)
        return self.last


if __name__ == "__main__":
    answers = {}
    with Recorder() as r:
        for name, (function, *arguments, options) in recorded.calls().items():
            rc.set_seed(recorded.SEED)
            side_by_side(r, function, *arguments, **options)
            answers[name] = r.last._asdict() | {"seconds": 0}
    recorded.save(answers)
