"""Properties, users and the screen. A test changes the device's state by writing files in STATE."""

import pathlib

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
