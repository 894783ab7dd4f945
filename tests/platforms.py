"""Marks for tests of what only some systems have."""

import os
import sys

import pytest

posix_only = pytest.mark.skipif(os.name != "posix", reason="Windows has no fork and few signals")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces such limits")
