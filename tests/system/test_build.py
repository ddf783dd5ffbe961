"""Building on a machine that lacks the optional parts."""

import os
import pathlib
import platform
import subprocess

import pytest
from support import paths

CROSS_COMPILERS = {"aarch64": "aarch64-linux-gnu-gcc", "armv7": "arm-linux-gnueabihf-gcc"}


@pytest.mark.skipif(
    platform.machine() != "x86_64", reason="the compilers to hide are those of an x86-64 host"
)
def test_without_cross_compilers_the_missing_agents_are_named_and_the_install_records(cli, work):
    (work / "bin").mkdir()
    for program in pathlib.Path("/usr/bin").iterdir():
        if program.name not in CROSS_COMPILERS.values():
            (work / "bin" / program.name).symlink_to(program)
    options = {"env": {**os.environ, "PATH": str(work / "bin")}, "cwd": work, "text": True}

    setup = ["meson", "setup", "build", paths.SOURCE, "-Dapp=disabled", "-Dbuildtype=plain"]
    said = subprocess.check_output([*setup, f"--prefix={work}/prefix"], **options)
    warnings = "".join(line for line in said.splitlines() if "WARNING" in line)
    assert all(arch in warnings for arch in CROSS_COMPILERS)

    subprocess.check_output(["meson", "install", "-C", "build"], **options)
    assert sorted(os.listdir(work / "prefix/libexec/plumbline")) == ["layers", "plumbline-agent-x86_64"]
    assert "bionic-x86_64-libVkLayer_plumbline.so" in os.listdir(work / "prefix/libexec/plumbline/layers")
    subprocess.run(["prefix/bin/plumbline-cli", "record", "-o", "a.plumb", "true"], check=True, **options)
    assert cli.info("a.plumb")["complete"]
    options["env"]["XDG_CACHE_HOME"] = str(work / "cache")
    subprocess.run(
        ["prefix/bin/plumbline-cli", "install-agent", "-d", "local", "--layers"], check=True, **options
    )
