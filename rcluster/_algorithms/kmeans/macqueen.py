"""MacQueen's (1967) algorithm: the centres follow each row as it moves."""

from typing import NamedTuple

from rcluster._algorithms.kmeans.runs import (
    OUT_OF_ITERATIONS,
    Run,
    first_least,
    measure_row,
    row_cost,
    sum_squares,
    take_batch_means,
)


class MacQueen(NamedTuple):
    """A run of the algorithm. Iteration 0 is the first assignment."""

    run: Run

    def proceed(self) -> bool:
        """Sweep until no row moves. The centres are left as they drifted, as in R."""
        run = self.run
        status, sizes, across = run.status, run.sizes, run.across
        while status.iteration <= status.iteration_limit:
            for i in range(status.row, run.labels.size):
                if status.allowance < 0:
                    status.row = i
                    return False
                status.allowance -= row_cost(run)
                measure_row(run, i)
                home, nearest = run.labels[i], first_least(run.squares, -1)
                run.labels[i] = nearest
                if status.iteration > 0 and nearest != home:
                    status.moved = True
                    sizes[home] -= 1
                    sizes[nearest] += 1
                    for j, value in enumerate(run.rows[i]):
                        across[j, home] += (across[j, home] - value) / sizes[home]
                        across[j, nearest] += (value - across[j, nearest]) / sizes[nearest]
                        run.centres[home, j] = across[j, home]
                        run.centres[nearest, j] = across[j, nearest]
            if status.iteration == 0:
                take_batch_means(run)
            elif not status.moved:
                break
            status.iteration, status.row, status.moved = status.iteration + 1, 0, False
        if status.iteration > status.iteration_limit:
            status.fault = OUT_OF_ITERATIONS
        sum_squares(run, False)
        return True
