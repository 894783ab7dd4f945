"""Each call has its real type."""

import inspect
import runpy
import subprocess
import sys
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_overloads

import rcluster as rc

SCRIPT = Path(__file__).with_name("typed_script.py")


def test_a_users_script_checks_and_runs():
    command = [sys.executable, "-m", "mypy", SCRIPT]
    done = subprocess.run(command, cwd=SCRIPT.parents[1], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert runpy.run_path(SCRIPT)["fit"].nbclust == 3


def test_no_public_function_returns_any():
    for function in filter(inspect.isfunction, (getattr(rc, name) for name in rc.__all__)):
        if function is rc.readRDS:  # as with pickle.load, only the file knows
            continue
        for form in get_overloads(function) or [function]:
            returned = form.__annotations__["return"]
            members = get_args(returned) if get_origin(returned) in (Union, UnionType) else ()
            assert Any not in (returned, *members), function
