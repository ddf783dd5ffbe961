"""am and run-as: the tools that start processes with an app's uid."""

import os
import pathlib
import signal
import subprocess
import threading
import time

import graphics
import intents
import logd
import packages
import system
from call import JavaError, illegal_argument

# The app writes its own name over this.
ZYGOTE = "zygote64".ljust(100)
OTHER_PROCESS_DELAY = 0.1
running = {}
lock = threading.Lock()


def spawn(app, user, name, intent):
    """Runs one process to its end, unless the app has been stopped since it got this intent."""
    env = {f"EXTRA_{key}": value for key, value in intent.extras.items() if "=" not in key}
    env |= {"NAME": name, "ACTIVITY": intent.activity, "DEBUGGABLE": str(int(app.debuggable))}
    argv, program = [ZYGOTE], "/rig/android-app"
    if name == app.package and (command := system.read_state("app-command").split()):
        argv, program = [name, *command[1:]], command[0]
        env |= {"HOME": "/tmp", "PATH": "/usr/bin", **graphics.environment(app, user, name)}
    uid = app.uid(user)
    with lock:
        if running.get(uid) is not intent:
            return
        process = subprocess.Popen(
            argv,
            executable=program,
            env=env,
            user=uid,
            group=uid,
            extra_groups=[],
            stdin=subprocess.DEVNULL,
        )
    logd.write("ActivityManager", f"Start proc {process.pid}:{name}/u{user}a{app.app_id % 10000}")
    process.wait()
    logd.write("ActivityManager", f"Process {name} (pid {process.pid}) has died")
    with lock:
        if name == app.package and running.get(uid) is intent:
            del running[uid]


def start(call, words):
    intent = intents.parse(words, ["-W", "-S", "-D"])
    user = packages.parse_user(intent.options.get("--user"))
    app = packages.find(intent.package, user)
    if "-S" in intent.options and app:
        call.out(f"Stopping: {app.package}")
        force_stop(app, user)
    call.out(f"Starting: {intent}")

    # Up to Android 14 these failures have status 0.
    report = call.out if "-W" in intent.options else call.err
    if not intent.activity:
        return report(f"Error: Activity not started, unable to resolve {intent}")
    activity = next((each for each in app.activities if each.name == intent.activity), None) if app else None
    if not activity:
        return report(
            f"Error type 3\nError: Activity class {{{intent.package}/{intent.activity}}} does not exist."
        )
    if not activity.exported:
        raise JavaError(
            f"java.lang.SecurityException: Permission Denial: starting {intent} from null"
            f" (pid=4242, uid=2000) not exported from uid {app.uid(user)}"
        )
    if running.setdefault(app.uid(user), intent) is not intent:
        return report("Warning: Activity not started, its current task has been brought to the front")

    time.sleep(float(system.read_state("launch-seconds") or 0))
    for suffix in ("", *app.suffixes):
        delay = OTHER_PROCESS_DELAY if suffix else 0
        threading.Timer(delay, spawn, [app, user, app.package + suffix, intent]).start()
    if "-W" in intent.options:
        call.out(f"Status: ok\nLaunchState: COLD\nActivity: {intents.shorten(app.package, activity.name)}")
        call.out("Complete")


def list_processes(uid):
    for folder in pathlib.Path("/proc").glob("[0-9]*"):
        try:
            status = (folder / "status").read_text()
        except OSError:
            continue
        if f"\nUid:\t{uid}\t" in status and "\nState:\tZ" not in status:
            yield int(folder.name)


def force_stop(app, user):
    """Kills by uid, so whatever runs under run-as goes too."""
    with lock:
        running.pop(app.uid(user), None)
    while pids := list(list_processes(app.uid(user))):
        for pid in pids:
            try:
                os.kill(pid, signal.SIGKILL)
            except ProcessLookupError:
                pass
        time.sleep(0.005)


def am(call, words):
    if words == ["get-current-user"]:
        return call.out(str(system.current_user()))
    if words[:1] == ["start"]:
        return start(call, words[1:])
    if words[:1] != ["force-stop"]:
        raise illegal_argument(f"Unknown command: {' '.join(words[:1])}")
    for user in [packages.parse_user(words[2])] if words[1] == "--user" else system.USERS:
        if app := packages.find(words[-1], user):
            force_stop(app, user)


def run_as(call, words):
    """The command is not the tool's child, so the shell's signals miss it, as they do on a phone."""
    package, *command = words
    user, command = (int(command[1]), command[2:]) if command[:1] == ["--user"] else (0, command)
    app = packages.find(package, user)
    refusal = (
        "unknown package"
        if not app
        else "package not an application"
        if app.app_id < 10000
        else "package not debuggable"
        if not app.debuggable
        else system.read_state("run-as-refusal")
    )
    if refusal:
        call.err(f"run-as: {refusal}: {package}")
        return 1

    stdin, stdout, stderr = call.streams
    process = subprocess.Popen(
        ["unshare", "--mount", "/rig/enter-app", str(app.uid(user)), app.folder(user), *command],
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
    )
    call.close_streams()
    status = process.wait()
    return status if status >= 0 else 128 - status
