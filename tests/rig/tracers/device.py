"""What the stand-in tracers know of the device that they run on."""

import json
import os
import signal


def state(name, default=""):
    try:
        with open(f"/rig/state/{name}") as file:
            return file.read()
    except FileNotFoundError:
        return default


def find_app():
    """Returns the pid and the package of an app's main process, if one runs."""
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/cmdline") as file:
                name = file.read().split("\0")[0]
        except OSError:
            continue
        if name.startswith("com.acme.") and ":" not in name:
            return int(pid), name
    return None


def note_run(tool, **facts):
    with open(f"/tmp/{tool}.runs", "a") as file:
        file.write(json.dumps({"app_was_running": find_app() is not None, **facts}) + "\n")


def catch_stop():
    """Returns a function that sleeps, and says whether a signal to stop has come."""
    signals = {signal.SIGINT, signal.SIGTERM}
    signal.pthread_sigmask(signal.SIG_BLOCK, signals)
    return lambda seconds: signal.sigtimedwait(signals, seconds) is not None
