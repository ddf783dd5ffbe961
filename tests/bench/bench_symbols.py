#!/usr/bin/python3
"""bench_symbols.py [ELF...]: the CPU time to name 20,000 addresses, beside llvm-addr2line's. By default it
reads gcc's cc1 and this build's plumbline-cli.

PLB_BUILD_DIR names a build made with -Dtests=true and no sanitizers.
"""

import pathlib
import random
import resource
import sys

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "system"))
from support import elf, paths  # noqa: E402


def measure(addresses, *command):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    elf.look_up(addresses, *command)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main():
    choice = random.Random(1).choice
    for path in sys.argv[1:] or [elf.run("gcc", "-print-prog-name=cc1").strip(), paths.CLI]:
        functions = list(elf.functions(path).values())
        addresses = sorted(choice(choice(functions)) for _ in range(20000))
        ours = min(measure(addresses, elf.RESOLVE, path) for _ in range(3))
        theirs = min(measure(addresses, "llvm-addr2line", "-afiC", "-e", path) for _ in range(3))
        print(f"{path}: {ours * 1000:.0f} ms, {ours / theirs:.2f} of llvm-addr2line's {theirs * 1000:.0f} ms")


if __name__ == "__main__":
    main()
