"""A program offers its annotations and GPU work to every agent in its network namespace."""

import contextlib
import ctypes

CLONE_NEWNET = 0x40000000


@contextlib.contextmanager
def own_network():
    """Puts this thread, and all that it starts meanwhile, in a new network namespace."""
    libc = ctypes.CDLL(None)
    with open("/proc/thread-self/ns/net") as usual:
        if libc.unshare(CLONE_NEWNET) != 0:
            raise PermissionError("this user cannot make a network namespace: run it as root")
        try:
            yield
        finally:
            assert libc.setns(usual.fileno(), CLONE_NEWNET) == 0
