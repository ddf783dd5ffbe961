"""What plumbline-cli makes of an adb server that is odd, broken or absent. The server here is a mock."""

import contextlib
import signal
import socket
import struct
import threading

import pytest
from support.cli import wait_until
from support.rig import WrappedCli

ODD_SERIAL = "lab phone [2]:a:b"
LISTING = f"""\
{ODD_SERIAL:22} device usb:1-1 product:shiba model:Pixel_8 device:shiba transport_id:1
ASKING                 unauthorized usb:1-2 transport_id:2
ASLEEP                 offline transport_id:3
DENIED                 no permissions (missing udev rules?); see [http://example.org] usb:1-4 transport_id:4
FLASHING               bootloader usb:1-5 transport_id:5
TWIN                   device usb:1-6 transport_id:6
TWIN                   device usb:1-7 transport_id:7
"""


def string(text):
    return b"%04x%s" % (len(text), text.encode())


def shell_output(text):
    return b"OKAY" + struct.pack("<BI", 1, len(text)) + text.encode() + struct.pack("<BIB", 3, 1, 0)


class MockServer:
    """Sends the reply of the first rule whose key is in the request, and then waits for another request. With
    no such rule it says nothing."""

    def __init__(self, listener, folder):
        self.listener = listener
        self.requests = []
        self.rules = {"host:devices-l": b"OKAY" + string(LISTING), "host:transport": b"OKAY"}
        self.cli = WrappedCli(folder, [])
        # With no adb to find, no real server can be started.
        self.cli.env.pop("ANDROID_HOME", None)
        self.cli.env.update(PATH=str(folder), ANDROID_ADB_SERVER_PORT=str(listener.getsockname()[1]))

    def start(self):
        self.listener.listen()
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self.serve, args=[self.listener.accept()[0]], daemon=True).start()

    def serve(self, client):
        with client, client.makefile("rb") as stream, contextlib.suppress(ConnectionError):
            while size := stream.read(4):
                request = stream.read(int(size, 16)).decode()
                self.requests.append(request)
                client.sendall(next((reply for key, reply in self.rules.items() if key in request), b""))
                if request.startswith("shell"):
                    stream.read()


@pytest.fixture
def absent_server(work):
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        yield MockServer(listener, work)
        with contextlib.suppress(OSError):
            listener.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def server(absent_server):
    absent_server.start()
    yield absent_server
    assert "host:kill" not in absent_server.requests


def test_every_device_is_listed_in_its_true_state(server):
    assert [(device["id"], device["state"]) for device in server.cli.json("devices")] == [
        (ODD_SERIAL, "device"),
        ("ASKING", "unauthorized"),
        ("ASLEEP", "offline"),
        ("DENIED", "no permissions"),
        ("FLASHING", "bootloader"),
        ("TWIN#6", "device"),
        ("TWIN#7", "device"),
        ("local", "device"),
    ]


@pytest.mark.parametrize(
    "device, sent", [(ODD_SERIAL, f"host:transport:{ODD_SERIAL}"), ("TWIN#7", "host:transport-id:7")]
)
def test_the_device_is_asked_for_exactly(server, device, sent):
    server.rules["host:transport"] = b"FAIL" + string("device still authorizing")

    result = server.cli.run("apps", env={"ANDROID_SERIAL": device}, status=1)

    assert server.requests[-1] == sent
    assert "device still authorizing" in result.stderr


@pytest.mark.parametrize(
    "device, remedy",
    [
        ("ASKING", "Tap Allow"),
        ("ASLEEP", "Reconnect the cable"),
        ("DENIED", "udevadm control --reload"),
        ("FLASHING", "normal system"),
        ("MISSING", "one of: lab phone [2]:a:b, ASKING"),
        ("ssh:board", "install openssh-client"),
        ("usb:ASKING", "Tap Allow"),
    ],
)
def test_an_unusable_device_comes_with_its_remedy(server, device, remedy):
    assert remedy in server.cli.run("counters", "-d", device, status=1).stderr


def test_several_devices_are_a_usage_error(server):
    assert "ASKING, ASLEEP" in server.cli.run("apps", status=2).stderr


def test_this_computer_never_touches_adb(server):
    server.cli.run("record", "-o", "a.plumb", "/bin/true")
    server.cli.run("counters", "-d", "local")

    assert server.requests == []


def test_without_adb_this_computer_remains(absent_server):
    assert [device["id"] for device in absent_server.cli.json("devices")] == ["local"]
    assert "install adb" in absent_server.cli.run("devices").stderr
    assert "cpu.usage" in absent_server.cli.run("counters").stdout


def test_a_server_that_will_not_start_is_quoted(absent_server, work):
    (work / "adb").write_text("#!/bin/sh\necho cannot bind >&2; exit 1\n")
    (work / "adb").chmod(0o755)

    assert "cannot bind" in absent_server.cli.run("devices").stderr


def test_adb_is_looked_for_on_path_and_then_in_android_home(absent_server, work):
    (work / "sdk/platform-tools").mkdir(parents=True)
    for adb, words in (
        (work / "sdk/platform-tools/adb", "the second choice"),
        (work / "adb", "the first choice"),
    ):
        adb.write_text(f"#!/bin/sh\necho {words} >&2; exit 1\n")
        adb.chmod(0o755)

        assert words in absent_server.cli.run("devices", env={"ANDROID_HOME": str(work / "sdk")}).stderr


def test_another_program_on_the_port_is_named(server):
    server.rules["host:devices-l"] = b"HTTP/1.1 400 Bad Request\r\n"

    assert "not in adb’s protocol" in server.cli.run("apps", status=1).stderr


@pytest.mark.parametrize(
    "reply, message",
    [
        (b"FAIL" + string("closed"), "Android 7 or later"),
        (shell_output("machine=riscv64\n"), "no agent for “riscv64”"),
        (shell_output("machine=aarch64\nabis=armeabi-v7a\n"), "plumbline-agent-armv7 is not in"),
        (shell_output("machine=armv8l\nabis=arm64-v8a,armeabi-v7a\n"), "gcc-aarch64-linux-gnu"),
        (shell_output("machine=i686\nabis=x86,armeabi-v7a\n"), "no agent for “x86”"),
    ],
)
def test_a_device_that_cannot_record_says_why(server, work, reply, message):
    server.rules["shell"] = reply

    result = server.cli.run("counters", "-d", ODD_SERIAL, env={"PLUMBLINE_AGENT_DIR": str(work)}, status=1)

    assert message in result.stderr


def test_a_silent_server_is_given_up_on(server):
    server.rules.clear()

    result = server.cli.run("devices")

    assert "does not answer" in result.stderr and "local" in result.stdout


def silence_the_agent(server, work):
    (work / "plumbline-agent-x86_64").write_bytes(b"")
    server.cli.env["PLUMBLINE_AGENT_DIR"] = str(work)
    server.rules["--pipe"] = b"OKAY"
    server.rules["shell"] = shell_output(
        "machine=x86_64\npath=/agent\nsum=d41d8cd98f00b204e9800998ecf8427e\n"
    )


def test_a_silent_agent_is_named(server, work):
    silence_the_agent(server, work)

    result = server.cli.run("record", "-d", ODD_SERIAL, "--system-wide", "-o", "a.plumb", status=1)

    assert "said nothing for 8 seconds. Reconnect" in result.stderr
    assert not (work / "a.plumb").exists()


def test_a_stalled_set_up_can_be_cancelled(server, work):
    silence_the_agent(server, work)

    with server.cli.start("record", "-d", ODD_SERIAL, "--system-wide", "-o", "a.plumb") as process:
        wait_until(lambda: any("--pipe" in request for request in server.requests), "the agent's start")
        process.send_signal(signal.SIGINT)
        stderr = process.communicate(timeout=60)[1]

    assert process.returncode == 1 and "said nothing" not in stderr
    assert not (work / "a.plumb").exists()
