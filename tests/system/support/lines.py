"""Builds tests/programs/lines.c in a folder of its own, which a test may then move or change."""

import shutil
import subprocess

from support import paths

SOURCE = paths.SOURCE / "tests/programs/lines.c"
TEXT = SOURCE.read_text().splitlines()
# Each function keeps its name and its frame, and each call stays a call.
FLAGS = "-O1 -g -fno-omit-frame-pointer -Wl,--build-id".split()


def line_of(comment):
    return next(number for number, line in enumerate(TEXT, 1) if f"/* {comment} */" in line)


def build(folder):
    """Returns the program, which is beside folder/src/lines.c."""
    (folder / "src").mkdir(parents=True)
    shutil.copy2(SOURCE, folder / "src")
    subprocess.run(["cc", *FLAGS, "-o", "lines", "src/lines.c"], cwd=folder, check=True)
    return folder / "lines"
