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


class Cli:
    def __init__(self, folder):
        self.folder = folder
        self.env = {**os.environ, "XDG_CONFIG_HOME": str(folder / "config"), "LC_ALL": "C.UTF-8"}
        self.env.pop("ANDROID_SERIAL", None)
        # Not an address, so that no test outside the rig can reach or start an adb server.
        self.env["ADB_SERVER_SOCKET"] = "none"

    def start(self, *args, wrapper=(), env=None):
        return subprocess.Popen(
            [*map(str, wrapper), paths.CLI, *map(str, args)],
            cwd=self.folder,
            env={**self.env, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *args, status=0, **options):
        with self.start(*args, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=120)
            finally:
                process.kill()
        assert process.returncode == status, stderr
        return subprocess.CompletedProcess(args, status, stdout, stderr)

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
