"""A real adb server and adbd, with a stand-in Android behind them (tests/rig/with-device).

    def test_launch(rig):
        rig.cli.run("record", "--package", "com.acme.racer", "--duration", "1", "-o", "a.plumb")
        assert rig.commands("am", "start")[-1][-1] == "com.acme.racer/.Main"

Each test gets a device of its own, "Pixel 8" at SERIAL, and skips where the rig cannot run. To run any other
program beside it, such as the app, put rig.wrapper before its command. The wrapper execs, and changes only
the network namespace, so pids, files and filesystem sockets (X11, D-Bus) are the test's own.

The apps are in tests/rig/android/packages.py, and the extras that steer them in tests/rig/android-app.c:

    com.acme.racer    debuggable, with a second process ":push". Activities: .Main (launcher), .BenchActivity,
                      .Main$Replay, .Unlisted (no intent filter), .Secret (not exported)
    com.acme.racer2   debuggable; user 0 only
    com.acme.upscale  not debuggable
    com.acme.skyline  debuggable, Unity
    com.acme.sync     debuggable, with no launcher activity
    com.acme.office, com.acme.twins, com.acme.tv, com.android.settings, and 300 system packages
"""

import concurrent.futures
import contextlib
import ctypes
import json
import os
import pathlib
import shutil
import signal
import socket
import subprocess

import pytest
from support import paths
from support.cli import Cli, wait_until

SERIAL = "127.0.0.1:5555"
SHELL_UID = 2000
WITH_DEVICE = paths.SOURCE / "tests/rig/with-device"
NOVSOCK = paths.BUILD / "tests/rig/novsock"
CANNOT_RUN = 77


class WrappedCli(Cli):
    """Runs plumbline-cli behind a wrapper, where the machine's own adb settings do not reach it."""

    def __init__(self, folder, wrapper):
        super().__init__(folder)
        self.wrapper = wrapper
        for name in ("ADB_SERVER_SOCKET", "ANDROID_ADB_SERVER_ADDRESS", "ANDROID_ADB_SERVER_PORT"):
            self.env.pop(name, None)

    def start(self, *args, wrapper=(), env=None):
        return super().start(*args, wrapper=[*self.wrapper, *wrapper], env=env)


def children(pid):
    return [int(child) for child in pathlib.Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


class Rig:
    """Use as a context manager. The options are those of with-device, such as "--linux"."""

    def __init__(self, folder, *options):
        # The rig lasts until `cat` finds its input closed, so it ends with the test run however that ends.
        self._process = subprocess.Popen(
            [WITH_DEVICE, *options, "sh", "-c", 'echo "$DEV_ROOT"; exec cat'],
            env={**os.environ, "PLB_BUILD_DIR": str(paths.BUILD), "PLB_DEPS_DIR": str(paths.DEPS)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        root = self._process.stdout.readline().strip()
        if not root:
            complaint = self._process.communicate()[1]
            (pytest.skip if self._process.returncode == CANNOT_RUN else pytest.fail)(complaint.strip())

        (init,) = children(*children(self._process.pid))
        self._pid_namespace = os.readlink(f"/proc/{init}/ns/pid")
        self._network = f"/proc/{init}/ns/net"
        #: The folder that holds `adb`, for programs behind full_wrapper.
        self.adb_folder = pathlib.Path(root).parent / "bin"
        #: The device's "/", for inside() and for the test itself.
        self.inner_root = root
        self.root = pathlib.Path(f"/proc/{init}/root{root}")
        self.wrapper = [str(NOVSOCK), "nsenter", f"--net=/proc/{init}/ns/net"]
        #: Also enters the pid and mount namespaces, for a program that may start an adb server.
        self.full_wrapper = [
            str(NOVSOCK),
            "nsenter",
            f"-t{init}",
            "--net",
            "--pid",
            "--mount",
            f"--wd={folder}",
        ]
        self.cli = WrappedCli(folder, self.wrapper)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._process.communicate(timeout=60)

    def inside(self, *command):
        """Runs a command that must succeed, as root in all of the rig's namespaces."""
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 60}
        return subprocess.run([*self.full_wrapper, *command], env=self.cli.env, check=True, **options)

    def socket(self):
        """Returns a new TCP socket in the rig's network."""

        def make():
            with open(self._network) as namespace:
                assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0
            return socket.socket()

        with concurrent.futures.ThreadPoolExecutor(1) as thread:
            return thread.submit(make).result()

    def adb(self, *args):
        return self.inside(self.adb_folder / "adb", *args)

    @contextlib.contextmanager
    def recording(self, capture, *args):
        """Gives the process of a `record` on the device, once the capture has some of the target's data."""

        def has_data():
            assert process.poll() is None, process.stderr.read()
            exists = (self.cli.folder / capture).exists()
            return exists and self.cli.counters(capture).get("process.rss", {}).get("count")

        with self.cli.start("record", "-d", SERIAL, "-o", capture, *args) as process:
            try:
                wait_until(has_data, "the first data")
                yield process
            finally:
                process.kill()

    def shell(self, command):
        """Returns the output of a command line that must succeed in the device's shell."""
        return self.adb("shell", command).stdout

    def push(self, program):
        """Returns the path on the device of an executable copy."""
        folder = "/data/local/tmp" if (self.root / "data").exists() else "/tmp"
        copy = shutil.copy(program, f"{self.root}{folder}")
        os.chown(copy, SHELL_UID, SHELL_UID)
        return f"{folder}/{os.path.basename(copy)}"

    def commands(self, *start):
        """Returns the exact words of each run of Android's tools that began with these."""
        record = self.root / "rig/state/commands"
        runs = map(json.loads, record.read_text().splitlines() if record.exists() else [])
        return [words for words in runs if words[: len(start)] == list(start)]

    def processes(self, name):
        """Returns the live processes whose argv[0] has this in it, by their pids outside the rig."""
        found = []
        for folder in pathlib.Path("/proc").glob("[0-9]*"):
            try:
                if os.readlink(folder / "ns/pid") == self._pid_namespace:
                    if name.encode() in (folder / "cmdline").read_bytes().split(b"\0")[0]:
                        found.append(int(folder.name))
            except OSError:
                pass
        return found

    def agents(self):
        return self.processes("plumbline-agent")

    def set_state(self, name, value):
        """Sets, or with None clears: "lock" ("pin", "swipe"), "asleep", "user" ("10"), a property's name,
        "run-as-refusal" (its words), "pm" ("fail", or until cleared "hang" or "hang-paths", which only
        holds up -f), "old-tools" (no pm -U, query-activities or dumpsys package), "launch-seconds",
        "setprop-refusal", "app-abi", "profile", "su", "settings-refusal", "profileable" (packages),
        "wrap-refusal", "app-library" (one that the manifest declares), "app-command" (a program that plays
        the app's main process, with its layers), and those that tests/rig/tracers/ describes."""
        path = self.root / "rig/state" / name
        path.unlink(missing_ok=True) if value is None else path.write_text(value)

    def lock(self):
        self.set_state("lock", "pin")
        self.set_state("asleep", "yes")

    def unlock(self):
        self.set_state("lock", None)

    def harden_perf(self):
        """As Android 10: apps get no perf events until security.perf_harden is 0. A file that is mounted in
        the rig and a seccomp filter play the kernel's part."""
        shutil.copy(paths.PROGRAMS / "deny-perf", self.root / "rig")
        self.set_state("security.perf_harden", "1")
        self.set_state("paranoid", "3")
        setting = f"{self.inner_root}/proc/sys/kernel/perf_event_paranoid"
        self.inside("mount", "--bind", f"{self.inner_root}/rig/state/paranoid", setting)

    def install_tracers(self, *names):
        """Gives the device the stand-ins of tests/rig/tracers/: "perfetto", "simpleperf"."""
        shutil.copytree(paths.SOURCE / "tests/rig/tracers", self.root / "rig/tracers")
        for path in [self.root / "rig/tracers", *(self.root / "rig/tracers").iterdir()]:
            path.chmod(0o755)
        for name in names:
            script = self.root / "system/bin" / name
            script.write_text(f'#!/bin/bash\nexec -a {name} python3 -BS /rig/tracers/{name}.py "$@"\n')
            script.chmod(0o755)
        (self.root / "system/bin/simpleperf_app_runner").symlink_to("/rig/android-tool")
        (self.root / "data/misc/perfetto-traces").mkdir()
        os.chown(self.root / "data/misc/perfetto-traces", SHELL_UID, SHELL_UID)
        self.set_state("init.svc.traced", "running")

    def tracer_runs(self, name):
        """Returns what the stand-in noted each time that it began to record."""
        record = self.root / f"tmp/{name}.runs"
        return [json.loads(line) for line in record.read_text().splitlines()] if record.exists() else []

    def allow(self):
        """Taps Allow, with "Always allow" ticked, on a device that began as "--unauthorized"."""
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as prompt:
            prompt.settimeout(30)
            prompt.connect(str(self.root / "tmp/adbd.sock"))
            key = prompt.recv(4096).removeprefix(b"PK")
            (self.root / "data/misc/adb/adb_keys").write_bytes(key + b"\n")
            prompt.send(b"OK")
            if self.servers():
                self.adb("wait-for-device")

    def unplug(self):
        self.adb("disconnect", SERIAL)

    def plug(self):
        self.adb("connect", SERIAL)
        self.adb("wait-for-device")

    def freeze(self):
        """Cuts the link with no word to either side."""
        for pid in self.processes("/adbd"):
            os.kill(pid, signal.SIGSTOP)

    def servers(self):
        return sorted(set(self.processes("adb")) - set(self.processes("/adbd")))

    def kill_server(self):
        for pid in self.servers():
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: not self.servers(), "the adb server to end")


def state(rig):
    """Its settings and properties, of which an empty one is unset, and its files but for those that stay."""
    files = {
        str(path)
        for path in (rig.root / "data").rglob("*")
        if path.name != "plumbline-agent" and "plumbline-layers" not in path.parts
    }
    values = {
        path.name: path.read_text() for path in (rig.root / "rig/state").iterdir() if path.name != "commands"
    }
    return {name: value for name, value in values.items() if value}, files


@pytest.fixture
def rig(work):
    with Rig(work) as running:
        yield running
