import os
import shutil

import pytest


def program(name):
    """Tests that need a program are skipped without it, except in CI."""
    if not shutil.which(name) and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed")
    return name
