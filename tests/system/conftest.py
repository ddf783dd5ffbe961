"""Fixtures for the tests that run the built programs. PLB_BUILD_DIR names the meson build folder."""

import os
import pathlib
import tempfile

import pytest
from support.cli import Cli
from support.rig import rig  # noqa: F401


@pytest.fixture
def work():
    """A scratch folder that other users can enter too."""
    with tempfile.TemporaryDirectory(prefix="plumbline-test-") as folder:
        os.chmod(folder, 0o777)
        yield pathlib.Path(folder)


@pytest.fixture
def cli(work):
    return Cli(work)
