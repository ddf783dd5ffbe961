"""The stand-in Android's system server: runs as root in the device's root folder, and serves android-tool."""

import json
import os
import socket
import threading
import traceback

import activities
import frames
import logd
import packages
import system
from call import Call, JavaError

SERVICES = {"activity": activities.am, "package": packages.pm, "window": system.wm}


def cmd(call, words):
    if not words or words[0] not in SERVICES:
        call.err(f"cmd: Can't find service: {' '.join(words[:1])}")
        return 20
    return SERVICES[words[0]](call, words[1:])


def dumpsys(call, words):
    dumps = {"package": packages.dump, "power": system.dump_power, "window": system.dump_window}
    dumps |= frames.DUMPS
    if words and words[0] in dumps:
        return dumps[words[0]](call, words[1:])
    call.err(f"Can't find service: {' '.join(words[:1])}")


TOOLS = {
    "am": activities.am,
    "cmd": cmd,
    "dumpsys": dumpsys,
    "getprop": system.getprop,
    "input": system.input_event,
    "logcat": logd.logcat,
    "pm": packages.pm,
    "run-as": activities.run_as,
    "setprop": system.setprop,
    "settings": system.settings,
    "simpleperf_app_runner": packages.app_runner,
    "su": system.su,
    "wm": system.wm,
}


def serve(connection):
    message, streams, _, _ = socket.recv_fds(connection, 1 << 20, 3, socket.MSG_CMSG_CLOEXEC)
    path, *words = map(os.fsdecode, message.split(b"\0")[:-1])
    tool = os.path.basename(path)
    with open(system.STATE / "commands", "a") as record:
        record.write(json.dumps([tool, *words]) + "\n")

    with connection:
        call = Call(connection, streams)
        try:
            try:
                status = TOOLS[tool](call, words) or 0
            except JavaError as error:
                call.err(f"\nException occurred while executing '{words[0]}':\n{error}")
                call.err("\tat com.android.modules.utils.BasicShellCommandHandler.exec(Unknown Source:97)")
                status = 255
            call.close_streams()
            connection.send(bytes([status]))
        except ConnectionError:
            pass
        except Exception:
            call.err(traceback.format_exc())
        finally:
            call.close_streams()


def main():
    packages.make_data_folders()
    logd.start()
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.bind("/dev/socket/starting")
    listener.listen()
    os.chmod("/dev/socket/starting", 0o666)
    os.rename("/dev/socket/starting", "/dev/socket/system")
    while True:
        threading.Thread(target=serve, args=[listener.accept()[0]], daemon=True).start()


main()
