"""Builds and inspects the ELF files that the tests of symbols use."""

import re
import subprocess

from support import paths

RESOLVE = paths.PROGRAMS / "resolve"
INLINED = paths.SOURCE / "tests/programs/inlined.cpp"


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def build(output, *flags, compiler="g++", source=INLINED):
    output.parent.mkdir(parents=True, exist_ok=True)
    run(compiler, "-O2", "-g", "-fno-omit-frame-pointer", "-Wl,--build-id", source, *flags, "-o", output)
    return output


def build_id(path):
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", path))[1]


def functions(path):
    """Returns {symbol: range of addresses}."""
    rows = (line.split() for line in run("readelf", "-sW", path).splitlines())
    is_arm = "Version5 EABI" in run("readelf", "-h", path)
    return {
        row[7]: range(start := int(row[1], 16) & ~is_arm, start + int(row[2], 0))
        for row in rows
        if len(row) >= 8 and row[3] == "FUNC" and row[6] != "UND" and row[2] != "0"
    }


def look_up(addresses, *command):
    """Returns {address: [(function, file, line)]} from addr2line or its like, innermost first."""
    found = {}
    lines = iter(run(*command, input="".join(f"{address:#x}\n" for address in addresses)).splitlines())
    for line in lines:
        if line.startswith("0x"):
            frames = found[int(line, 16)] = []
        else:
            file, number = re.match(r"(.*):(\d+|\?)", next(lines)).groups()
            frames.append((line, file, int(number.replace("?", "0"))))
    return found
