import rcluster as rc
from rcluster._results.restoring import FORMAT
from tests.stored import FOLDER, RESULTS, ROWS

if __name__ == "__main__":
    for name, make in RESULTS.items():
        path = FOLDER / f"format-{FORMAT}" / f"{name}.rds"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            rc.set_seed(1)
            rc.saveRDS(make(ROWS), path)
