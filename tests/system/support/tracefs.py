"""Keeps this machine's tracefs from the tests, whose system-wide captures would otherwise use it."""

import ctypes
import os
import subprocess

FOLDERS = ["/sys/kernel/tracing", "/sys/kernel/debug"]
CLONE_NEWNS = 0x20000


def hide():
    """Covers it for this process and all that it starts, in a mount namespace of their own."""
    if ctypes.CDLL(None).unshare(CLONE_NEWNS) != 0:
        assert not is_in_reach(), "tracefs cannot be hidden from the tests; run them as root"
        return
    subprocess.run(["mount", "--make-rslave", "/"], check=True)
    for folder in filter(os.path.isdir, FOLDERS):
        subprocess.run(["mount", "-t", "tmpfs", "-o", "ro", "hidden", folder], check=True)


def is_in_reach():
    places = [FOLDERS[0], FOLDERS[1] + "/tracing"]
    return any(os.access(f"{place}/tracing_on", os.W_OK) for place in places)
