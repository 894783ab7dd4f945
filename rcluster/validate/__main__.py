"""``python -m rcluster.validate``."""

from rcluster.validate._command import main

if __name__ == "__main__":
    raise SystemExit(main())
