"""Runs plumbline-cli as a script would."""

import json
import os
import subprocess
import time

from support import paths


def wait_until(condition, what, timeout=30):
    """Returns the first true value of condition(). The timeout only keeps a broken test from hanging."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


class Program:
    """A subclass sets path, timeout, folder and env."""

    def start(self, *args, wrapper=(), env=None, **options):
        return subprocess.Popen(
            [*map(str, wrapper), self.path, *map(str, args)],
            cwd=self.folder,
            env={**self.env, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    def run(self, *args, status=0, **options):
        with self.start(*args, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=self.timeout)
            finally:
                process.kill()
        assert process.returncode == status, stderr
        return subprocess.CompletedProcess(args, status, stdout, stderr)


class Cli(Program):
    path, timeout = paths.CLI, 120

    def __init__(self, folder):
        self.folder = folder
        self.env = {**os.environ, "XDG_CONFIG_HOME": str(folder / "config"), "LC_ALL": "C.UTF-8"}
        suppressions = paths.SOURCE / "tests/system/support/gui.supp"
        self.env["LSAN_OPTIONS"] = f"suppressions={suppressions}:print_suppressions=0"
        self.env["XDG_CACHE_HOME"] = str(folder / "cache")
        self.env.pop("DEBUGINFOD_URLS", None)
        self.env.pop("ANDROID_SERIAL", None)
        self.env.pop("PLUMBLINE_TOKEN", None)
        # So that the developer's own keys and phones are out of reach.
        self.env.update(HOME=str(folder / "home"), ADB_USB="0", ADB_VENDOR_KEYS="")
        # Not an address, so that no test outside the rig can reach or start an adb server.
        self.env["ADB_SERVER_SOCKET"] = "none"

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def info(self, capture):
        return self.json("info", capture)

    def report(self, capture, view, *args):
        return json.loads(self.run("report", capture, "--view", view, "--format", "json", *args).stdout)

    def counters(self, capture, *args):
        return {row["id"]: row for row in self.report(capture, "counters", *args)}

    def warnings(self, capture):
        return {warning["code"]: warning for warning in self.info(capture)["warnings"]}
