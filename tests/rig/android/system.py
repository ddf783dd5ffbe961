"""Properties, users and the screen. A test changes the device's state by writing files in STATE."""

import pathlib
import subprocess
import threading

from call import JavaError

STATE = pathlib.Path("/rig/state")
USERS = (0, 10)
PROPERTIES = {
    "ro.build.type": "user",
    "ro.build.version.release": "14",
    "ro.build.version.sdk": "34",
    "ro.product.cpu.abi": "x86_64",
    "ro.product.cpu.abilist": "x86_64,arm64-v8a",
    "ro.product.model": "Pixel 8",
}


def read_state(name, default=""):
    try:
        return (STATE / name).read_text()
    except FileNotFoundError:
        return default


def current_user():
    return int(read_state("user", "0"))


def getprop(call, words):
    if words:
        call.out(read_state(words[0], PROPERTIES.get(words[0], "")))
    else:
        call.out("\n".join(f"[{key}]: [{read_state(key, value)}]" for key, value in PROPERTIES.items()))


def setprop(call, words):
    name, value = words
    if read_state("setprop-refusal") or (name.startswith("wrap.") and read_state("wrap-refusal")):
        call.err(f"Failed to set property '{name}' to '{value}'.")
        return 1
    (STATE / name).write_text(value)
    if name == "security.perf_harden" and read_state("paranoid"):
        threading.Timer(0.15, (STATE / "paranoid").write_text, ["1" if value == "0" else "3"]).start()


def settings(call, words):
    """A setting is the state "TABLE.NAME"."""
    verb, table, name, *value = words
    path = STATE / f"{table}.{name}"
    if verb == "get":
        call.out(read_state(path.name, "null"))
    elif read_state("settings-refusal"):
        raise JavaError("java.lang.SecurityException: Permission denial: writing to settings")
    elif verb == "put":
        path.write_text(value[0])
    else:
        path.unlink(missing_ok=True)
        call.out("Deleted 1 rows")


def list_users(call):
    """The second is a work profile with the state "profile", which is "running" or "paused"."""
    profile = read_state("profile")
    is_running = profile == "running" or current_user() == 10
    call.out("Users:\n\tUserInfo{0:Owner:c13} running")
    call.out(f"\tUserInfo{{10:{'Work profile:1030' if profile else 'Guest:410'}}}{' running' * is_running}")


def su(call, words):
    """With the state "su", as Magisk's ("command") or a userdebug build's ("user")."""
    kind = read_state("su")
    if (kind, words[0]) not in (("command", "-c"), ("user", "0")):
        call.err(f"su: invalid uid/gid '{words[0]}'" if kind == "user" else "Permission denied")
        return 1
    stdin, stdout, stderr = call.streams
    command = ["sh", "-c", words[1]] if kind == "command" else words[1:]
    process = subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=stderr)
    call.close_streams()
    return process.wait() & 255


def input_event(call, words):
    if words in (["keyevent", "224"], ["keyevent", "KEYCODE_WAKEUP"]):
        (STATE / "asleep").unlink(missing_ok=True)


def wm(call, words):
    if words == ["dismiss-keyguard"] and read_state("lock") == "swipe" and not read_state("asleep"):
        (STATE / "lock").unlink(missing_ok=True)


def dump_power(call, words):
    call.out("POWER MANAGER (dumpsys power)\n\nPower Manager State:")
    call.out(f"  mWakefulness={'Asleep' if read_state('asleep') else 'Awake'}\n  mWakefulnessChanging=false")


def dump_window(call, words):
    locked = "true" if read_state("lock") else "false"
    call.out("WINDOW MANAGER DISPLAY CONTENTS (dumpsys window displays)\n  DisplayPolicy")
    call.out(f"    mShowingDream=false mDreamingLockscreen={locked}\n    isKeyguardShowing={locked}")
