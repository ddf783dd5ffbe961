#!/usr/bin/python3
"""Compares the throughput of Plumbline's direct TCP transport with that of the real adb client.

    PLB_BUILD_DIR=_build/release tests/system/bench_adb.py [--rounds N] [--megabytes N]

Both stream one file of random bytes from `cat` on the test rig's adbd, through version 2 of the shell
protocol, and throw it away. They take turns, and each time is that of the whole process.

It also times the error for each misbehaving peer of test_direct.py and test_agent_server.py, for a wrong
token, and for a mute ssh host. Exits 1 on a miss.
"""

import argparse
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time

import test_agent_server
import test_direct
from support import paths, peers
from support.cli import Cli
from support.peers import Peer
from support.rig import SERIAL, Rig

TARGET = 0.9
ERROR_TARGET_S = 10


def time_error(cli, device, complaint):
    began = time.monotonic()
    said = cli.run("record", "-d", device, "--system-wide", status=1, env=test_agent_server.TOKEN).stderr
    assert complaint in said, said
    return time.monotonic() - began


def time_errors(folder):
    """Returns the slowest of each kind, in seconds."""
    cli, slowest = Cli(folder), {}
    for kind, prefix, cases in (
        ("adb", "adb", test_direct.MISBEHAVIOUR.values()),
        ("agent server", "tcp", test_agent_server.MISBEHAVIOUR),
    ):
        for serve, complaint in cases:
            with Peer(serve) as peer:
                seconds = time_error(cli, f"{prefix}:{peer.address}", complaint)
            slowest[kind] = max(seconds, slowest.get(kind, 0))
    with peers.Agent(folder) as agent:
        device = f"tcp:127.0.0.1:{agent.serve(token='another')}"
        slowest["wrong token"] = time_error(cli, device, "token is wrong")
    with Rig(folder, "--linux", "--no-server") as rig, Peer(peers.stay_mute, rig) as peer:
        peers.start_sshd(rig)
        slowest["ssh"] = time_error(rig.cli, f"ssh:{peer.address}", "timed out")
    return slowest


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--megabytes", type=int, default=500)
    options = parser.parse_args()
    size = options.megabytes * 1_000_000

    with tempfile.TemporaryDirectory() as folder, Rig(pathlib.Path(folder), "--linux") as rig:
        with open(rig.root / "tmp/data", "wb") as data:
            for _ in range(options.megabytes):
                data.write(os.urandom(1_000_000))
        cat = ["cat", "/tmp/data"]

        def measure(*command, **streams):
            began = time.monotonic()
            done = subprocess.run(
                [*rig.full_wrapper, *command],
                env=rig.cli.env,
                stdin=subprocess.DEVNULL,
                check=True,
                **streams,
            )
            return options.megabytes / (time.monotonic() - began), done.stdout

        theirs, ours = [], []
        for _ in range(options.rounds):
            theirs.append(measure(rig.adb_folder / "adb", "shell", *cat, stdout=subprocess.DEVNULL)[0])
            # With no server to be found, it cannot be preferred.
            tool = ["env", "ADB_SERVER_SOCKET=none", paths.PROGRAMS / "device-tool", "drain", f"adb:{SERIAL}"]
            speed, said = measure(*tool, *cat, stdout=subprocess.PIPE)
            assert int(said) == size
            ours.append(speed)

    for name, speeds in (("adb", theirs), ("Plumbline", ours)):
        print(f"{name:10} {statistics.median(speeds):5.0f} MB/s ({min(speeds):.0f} to {max(speeds):.0f})")
    ratio = statistics.median(ours) / statistics.median(theirs)
    print(f"Ratio      {ratio:5.2f} (target {TARGET}){'' if ratio >= TARGET else ': a miss'}")
    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder).chmod(0o755)
        slowest = time_errors(pathlib.Path(folder))
    for kind, seconds in slowest.items():
        print(f"The slowest error, {kind}: {seconds:.2f} s (target {ERROR_TARGET_S})")
    return ratio < TARGET or max(slowest.values()) > ERROR_TARGET_S


if __name__ == "__main__":
    sys.exit(main())
