"""A made-up capture for tests of the timeline: 20 s of three counters, which lose a second from 12 s, then
twenty frames of nested slices, and twenty log lines."""

import subprocess

import pytest
from support import paths

SECONDS = 20


@pytest.fixture
def made_up(work):
    options = f"--seconds {SECONDS} --tracks 3 --points 60000 --slice-tracks 1 --slices 140 --lines 20"
    subprocess.run([paths.MAKE_CAPTURE, *options.split(), work / "made-up.plumb"], check=True)
    return work / "made-up.plumb"


def near(*expected, slack=0.06):
    """Returns a condition on a range. The default slack is about three pixels of the whole capture."""
    return lambda *actual: all(abs(a - b) <= slack for a, b in zip(actual, expected))
