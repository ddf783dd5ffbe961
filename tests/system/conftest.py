"""Fixtures for the tests that run the built programs. PLB_BUILD_DIR names the meson build folder."""

import os
import pathlib
import tempfile

import pytest
from support import tracefs
from support.cli import Cli
from support.guest import counting_guest, plain_guest  # noqa: F401
from support.made_up import made_up  # noqa: F401
from support.peers import agent  # noqa: F401
from support.rig import rig  # noqa: F401


def pytest_configure():
    tracefs.hide()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With several workers, one takes all of a file, which may share a fixture, and one all of a guest."""
    for item in items:
        guests = [name for name in item.fixturenames if name.endswith("_guest")]
        item.add_marker(pytest.mark.xdist_group("guests" if guests else item.path.stem))


@pytest.fixture
def work():
    """A scratch folder that other users can enter too."""
    with tempfile.TemporaryDirectory(prefix="plumbline-test-") as folder:
        os.chmod(folder, 0o777)
        yield pathlib.Path(folder)


@pytest.fixture
def cli(work):
    return Cli(work)
