"""adb with no adb server: keys, TLS, and peers that misbehave."""

import concurrent.futures
import os
import select
import time

import pytest
from OpenSSL import SSL
from support import peers
from support.peers import Peer, packet, read_packet
from support.rig import SERIAL, Rig

BANNER = packet(b"CNXN", 0x01000001, 1 << 20, b"device::ro.product.model=Odd;features=shell_v2")
TOKEN = packet(b"AUTH", 1, 0, bytes(20))
STLS = packet(b"STLS", 0x01000000)


def scripted(*replies, then=lambda connection: None):
    """Answers each of the host's packets with the next reply. After one more it does `then`, and closes."""

    def serve(connection):
        for reply in replies:
            read_packet(connection)
            connection.sendall(reply)
        connection.recv(4096)
        then(connection)

    return serve


def drip(connection):
    for byte in BANNER:
        connection.sendall(bytes([byte]))
        time.sleep(1)


def babble(connection):
    while True:
        connection.sendall(packet(b"OKAY"))


MISBEHAVIOUR = {
    "mute": (peers.stay_mute, "did not answer at adb’s greeting"),
    "drip": (drip, "did not answer at adb’s greeting"),
    "mute at the signature": (scripted(TOKEN, then=peers.stay_mute), "did not answer while it checked"),
    "mute in TLS": (scripted(STLS, then=peers.stay_mute), "did not answer during the TLS handshake"),
    "mute at a stream": (scripted(BANNER, then=peers.stay_mute), "Odd does not answer"),
    "bad magic": (scripted(packet(b"CNXN", magic=1)), "bad magic"),
    "another protocol": (scripted(b"SSH-2.0-OpenSSH_9.2p1 Debian-2\r\n"), "bad magic"),
    "bad magic later": (scripted(BANNER, packet(b"OKAY", magic=1)), "was lost: a packet has a bad magic"),
    "oversized": (scripted(packet(b"CNXN", size=1 << 31)), "oversized, at 2147483648 bytes"),
    "oversized later": (
        scripted(BANNER, packet(b"WRTE", size=(1 << 20) + 1)),
        "was lost: a packet is oversized",
    ),
    "out of turn": (babble, "out of turn"),
    "short token": (scripted(packet(b"AUTH", 1, 0, b"x")), "out of turn"),
    "recovery": (scripted(packet(b"CNXN", 1, 4096, b"recovery::")), "normal system"),
    "cut at the greeting": (scripted(), "closed the connection at adb’s greeting"),
    "cut in a header": (lambda c: c.recv(4096) and c.sendall(BANNER[:9]), "closed the connection at adb’s"),
    "cut in a payload": (lambda c: c.recv(4096) and c.sendall(BANNER[:30]), "closed the connection at adb’s"),
    "cut at the signature": (scripted(TOKEN), "closed the connection while it checked"),
    "cut at the question": (scripted(TOKEN, TOKEN), "closed the connection while it asked"),
    "cut in TLS": (scripted(STLS), "closed the connection during the TLS handshake"),
    "cut at a stream": (scripted(BANNER), "connection to Odd was lost"),
}


def test_a_peer_that_misbehaves_is_named(cli, work):
    def complaint(case):
        with Peer(case[0]) as peer:
            return cli.run(
                "record", "-d", f"adb:{peer.address}", "--system-wide", "-o", work, status=1
            ).stderr

    with concurrent.futures.ThreadPoolExecutor(6) as threads:
        said = dict(zip(MISBEHAVIOUR, threads.map(complaint, MISBEHAVIOUR.values())))

    assert {name: text for name, text in said.items() if MISBEHAVIOUR[name][1] not in text} == {}
    # Those that raced to make a key left one pair, and no capture.
    assert sorted(os.listdir(work / "home/.android")) == ["adbkey", "adbkey.pub"]
    assert list(work.glob("*.plumb")) == []


def test_adb_and_plumbline_take_each_others_keys(work):
    with Rig(work, "--unauthorized") as rig:
        rig.allow()
        rig.kill_server()
        adb_key = rig.root.parent / "home/.android/adbkey"
        device = ["counters", "-d", f"adb:{SERIAL}"]

        assert "Tap Allow" not in rig.cli.run(*device, env={"ADB_VENDOR_KEYS": str(adb_key)}).stderr
        ours = work / "home/.android/adbkey"
        assert ours.stat().st_mode & 0o777 == 0o600
        derived = rig.adb("pubkey", ours).stdout.split()[0]
        assert ours.with_suffix(".pub").read_text().split()[0] == derived

        ours.write_bytes(adb_key.read_bytes())
        assert "Tap Allow" not in rig.cli.run(*device).stderr

        ours.write_text("damaged")
        assert str(ours) in rig.cli.run(*device, status=1).stderr
        assert ours.read_text() == "damaged"


def test_a_running_server_is_preferred(work):
    with Rig(work, "--unauthorized") as rig:
        rig.allow()

        rig.cli.run("counters", "-d", f"adb:{SERIAL}")

        assert not (work / "home/.android").exists()


def test_the_wait_for_allow_can_be_stopped(work):
    with Rig(work, "--no-server", "--unauthorized") as rig:
        with rig.cli.start("record", "-d", f"adb:{SERIAL}", "--system-wide", "-o", "a.plumb") as process:
            assert "Tap Allow" in process.stderr.readline()
            process.terminate()
            assert "Nothing was saved" in process.communicate(timeout=30)[1]


@pytest.mark.parametrize(
    "is_paired, version, complaint",
    [(False, SSL.TLS1_3_VERSION, "is not paired"), (True, SSL.TLS1_2_VERSION, "TLS 1.3 failed")],
)
def test_tls_is_refused(cli, is_paired, version, complaint):
    def serve(connection):
        try:
            peers.wireless_debugging(None, lambda key: is_paired, version)(connection)
        finally:
            peers.stay_mute(connection)

    with Peer(serve) as peer:
        assert complaint in cli.run("counters", "-d", f"adb:{peer.address}", status=1).stderr


def test_pairing_goes_through_the_server(rig, cli):
    assert "six digits" in rig.cli.run("pair", "127.0.0.1:1", "12345", status=2).stderr
    assert "HOST:PORT" in rig.cli.run("pair", "127.0.0.1", "123456", status=2).stderr
    assert (
        "Could not pair with 127.0.0.1:1: “" in rig.cli.run("pair", "127.0.0.1:1", "123456", status=1).stderr
    )

    heard = []
    with Peer(lambda connection: heard.append(connection.recv(1)), rig) as phone:
        rig.cli.run("pair", phone.address, "123456", status=1)
    assert heard == [b"\x16"], "the server begins a TLS handshake"

    def server(connection):
        requests.append(peers.read(connection, int(peers.read(connection, 4), 16)))
        connection.sendall(b"OKAY0018Successfully paired to x")

    requests = []
    with Peer(server) as peer:
        cli.run("pair", "[::1]:4000", "123 456", env={"ADB_SERVER_SOCKET": f"tcp:{peer.address}"})
    assert requests == [b"host:pair:123456:[::1]:4000"]


def test_a_copy_outlasts_a_stall(work):
    def serve(near):
        with peers.connect(5555, rig) as far:
            sent = 0
            while data := (source := select.select([near, far], [], [])[0][0]).recv(65536):
                (far if source is near else near).sendall(data)
                if sent < 1_000_000 <= (sent := sent + len(data)):
                    time.sleep(6)

    (work / "large").write_bytes(b"#!/bin/sh\nexit\n" + bytes(3_000_000))
    with Rig(work, "--linux", "--no-server") as rig, Peer(serve, rig) as peer:
        rig.cli.run("record", "-d", f"adb:{peer.address}", "--push", "large")
