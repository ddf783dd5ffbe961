"""The log, and logcat. Entries are kept as `logcat -B` prints them."""

import os
import socket
import struct
import threading
import time

HEADER = struct.Struct("<HHiIIIII")
BUFFERS = {"main": 0, "radio": 1, "events": 2, "system": 3, "crash": 4}
entries = []


def write(tag, text):
    payload = b"\4" + os.fsencode(f"{tag}\0{text}\0")
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    fields = (
        len(payload),
        HEADER.size,
        os.getpid(),
        os.getpid(),
        seconds,
        nanoseconds,
        BUFFERS["system"],
        1000,
    )
    entries.append(HEADER.pack(*fields) + payload)


def start():
    def receive():
        while True:
            entries.append(listener.recv(8192))

    listener = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    listener.bind("/dev/socket/logdw")
    os.chmod("/dev/socket/logdw", 0o666)
    threading.Thread(target=receive, daemon=True).start()
    write("SystemServer", "Entered the Android system server!")


def parse_options(words):
    options = {"-b": ""}
    while words:
        option, has_value, value = words.pop(0).partition("=")
        if option not in ("-B", "-d", "-b", "-T", "--pid", "--uid"):
            raise ValueError(option)
        if option not in ("-B", "-d") and not has_value:
            value = words.pop(0)
        options[option] = f"{options['-b']},{value}" if option == "-b" else value
    return options


def logcat(call, words):
    try:
        options = parse_options(words)
    except (ValueError, IndexError) as error:
        call.err(f"logcat: Unknown option '{error}'.")
        return 1
    names = options["-b"].split(",")[1:] or ["main", "system", "crash"]
    buffers = BUFFERS.values() if "all" in names else [BUFFERS[name] for name in names]
    tail = options.get("-T", "0.0")
    since, position = (float(tail), 0) if "." in tail else (0, max(len(entries) - int(tail), 0))

    while True:
        for entry in entries[position:]:
            position += 1
            _, _, pid, _, seconds, nanoseconds, buffer, uid = HEADER.unpack_from(entry)
            if buffer not in buffers or seconds + nanoseconds / 1e9 < since:
                continue
            if options.get("--pid", str(pid)) != str(pid) or options.get("--uid", str(uid)) != str(uid):
                continue
            tag, text = map(os.fsdecode, entry[HEADER.size + 1 : -1].split(b"\0"))
            call.write(entry) if "-B" in options else call.out(f"{pid:5} {tag}: {text}")
        if "-d" in options or call.has_ended(0.01):
            return 0
