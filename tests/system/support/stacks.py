"""What the stacks of tests/programs/tangle.c must be, on any architecture."""

import re

CUT_OFF = "[cut off]"
#: A path from visit() on, with "*" for one or more frames of the C library or the kernel.
TANGLE = [
    "via_library;*;compare;spin",
    "via_alloca;spin",
    "via_realigned;spin",
    "via_signal;*;handle;spin",
    "via_thread;spin",
]


def own_samples(cli, capture):
    """Returns each call path's own samples."""
    return {row["path"]: row["self"] for row in cli.report(capture, "call-paths") if row["self"]}


def count(paths, pattern):
    return sum(samples for path, samples in paths.items() if re.search(pattern, path))


def check_tangle(paths, has_vdso=True):
    whole = {path: samples for path, samples in paths.items() if not path.startswith(CUT_OFF)}
    cut = {path: samples for path, samples in paths.items() if path.startswith(CUT_OFF)}
    patterns = [
        f";{'run_thread' if 'thread' in path else 'main'};visit;{path.replace('*', '.+')}$" for path in TANGLE
    ]

    # Reading the clock is nearly all in the vdso, which cannot be unwound without its file.
    clock = ";main;visit;via_clock;.*clock_gettime"
    assert count(paths, clock if has_vdso else clock + r"|^\[cut off\];\[vdso") > 0, paths
    for pattern in [*patterns, ";via_signal;await_signal;[^;]+;handle;"]:
        assert count(whole, pattern) > 0, (pattern, paths)
    assert count(cut, r"^\[cut off\];(visit;)?via_huge_frame;spin$") > 0, paths

    # No sample in spin() has other callers than those, and hardly any other is cut off.
    assert count(whole, ";spin$") == sum(count(whole, pattern) for pattern in patterns), paths
    assert count(cut, ";spin$") == count(cut, ";via_huge_frame;spin$"), cut
    # There is no file for a 32-bit vdso here, and an exec's first samples have the old program's registers.
    excused = count(cut, r"via_huge_frame|^\[cut off\];\[(vdso|vdso32|unknown)\]")
    assert sum(cut.values()) - excused <= 0.1 * sum(paths.values()), cut
