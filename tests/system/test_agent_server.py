"""The agent as a server, and install-agent."""

import concurrent.futures
import contextlib
import hmac
import os
import pathlib
import re
import signal
import socket
import struct

from support import peers
from support.cli import wait_until
from support.peers import Peer, read
from support.rig import SERIAL, Rig

TOKEN = {"PLUMBLINE_TOKEN": "sesame"}
GREETING = b"PLUMBSRV1" + bytes(32)


def words(*texts):
    joined = b"".join(text.encode() + b"\0" for text in texts)
    return struct.pack("<I", len(joined)) + joined


def answer(connection, token):
    theirs, ours = read(connection, len(GREETING))[-32:], os.urandom(32)
    return ours + hmac.digest(token, b"H" + theirs + ours, "sha256")


def run_raw(port, *argv):
    """Returns all that a server sends for a command, to a host that knows the token."""
    with peers.connect(port) as connection, connection.makefile("rb") as stream:
        connection.sendall(answer(connection, b"sesame") + words(*argv))
        return stream.read()


def test_a_made_token_is_printed_and_needed(agent, cli):
    said = agent.run("--start-server", "--port", 0).stdout
    address, token = re.match(r"Listening on (\S+)\nToken: (\w{32})\n", said).groups()
    counters = ["counters", "-d", f"tcp:{address}"]

    assert "needs its token" in cli.run(*counters, status=1).stderr
    assert "token is wrong" in cli.run(*counters, status=1, env=TOKEN).stderr
    assert "cpu.usage" in cli.run(*counters, env={"PLUMBLINE_TOKEN": token}).stdout
    assert "already running" in agent.run("--start-server", "--port", address.split(":")[1], status=1).stderr
    agent.run("--stop-server", "--port", agent.serve())
    assert "needs its token" in cli.run(*counters, status=1).stderr
    assert "has stopped" in agent.run("--stop-server").stdout
    assert "Could not reach" in cli.run(*counters, status=1).stderr


def test_the_token_is_nowhere_to_be_seen(agent, cli, work):
    token, seen = os.urandom(12).hex(), []
    port = agent.serve(token=token)
    for path in [
        *pathlib.Path("/proc").glob("[0-9]*/cmdline"),
        *pathlib.Path("/proc").glob("[0-9]*/environ"),
        *work.glob(".plumbline/*"),
    ]:
        with contextlib.suppress(OSError):
            seen.append(path.read_bytes())

    with Peer(lambda near: peers.relay(near, peers.connect(port), seen)) as tap:
        said = cli.run(
            "record", "-d", f"tcp:{tap.address}", "-o", "a.plumb", "env", env={"PLUMBLINE_TOKEN": token}
        )

    assert f"HOME={work}" in said.stdout and b"HOME=" in b"".join(seen)
    assert token.encode() not in b"".join(seen)


def test_nothing_runs_before_the_proof(agent, work):
    port, command = agent.serve(), words("touch", str(work / "ran"))
    with peers.connect(port) as first:
        good = answer(first, b"sesame")

    for make in (lambda c: answer(c, b"wrong"), lambda c: read(c, len(GREETING)) and good):
        with peers.connect(port) as connection:
            connection.sendall(make(connection) + command)
            assert connection.recv(4096) == b"N"
    assert not (work / "ran").exists()
    assert run_raw(port, "touch", str(work / "ran")).endswith(b"\3\1\0\0\0\0") and (work / "ran").exists()


def test_idle_and_garbage_connections_lock_nobody_out(agent, cli):
    port = agent.serve()
    with contextlib.ExitStack() as stack:
        # A user on a slow link, who is overtaken by another address's flood.
        slow = stack.enter_context(peers.connect(port))
        proof = answer(slow, b"sesame")
        for i in range(400):
            other = stack.enter_context(
                socket.create_connection(("127.0.0.1", port), source_address=("127.0.0.2", 0))
            )
            read(other, len(GREETING))
            other.sendall(os.urandom([0, 10, 5000][i % 3]))
        slow.sendall(proof)
        assert slow.recv(1) == b"Y"

        for _ in range(300):
            stack.enter_context(peers.connect(port))
        cli.run("record", "-d", f"tcp:127.0.0.1:{port}", "-o", "a.plumb", "true", env=TOKEN)


def scripted(*steps):
    def serve(connection):
        connection.sendall(GREETING)
        ours = read(connection, 64)[:32]
        proof = hmac.digest(b"sesame", b"S" + bytes(32) + ours, "sha256")
        connection.sendall(b"".join(proof if step == "proof" else step for step in steps))

    return serve


MISBEHAVIOUR = [
    (peers.stay_mute, "does not answer"),
    (lambda c: c.sendall(GREETING) or peers.stay_mute(c), "does not answer"),
    (lambda c: c.sendall(b"SSH-2.0-OpenSSH_9.2\r\n"), "not this version’s agent server"),
    (scripted(b"Y", bytes(32)), "does not know the token"),
    (scripted(b"Y", "proof", b"\xff" * 4), "not this version’s agent server"),
    (scripted(b"Y", "proof", words("one")), "not this version’s agent server"),
    (lambda c: None, "was lost"),
    (lambda c: c.sendall(GREETING[:20]), "was lost"),
    (scripted(), "was lost"),
    (scripted(b"Y"), "was lost"),
    (scripted(b"Y", "proof"), "was lost"),
]


def test_a_server_that_misbehaves_is_named(cli):
    def complaint(case):
        with Peer(case[0]) as peer:
            return cli.run("counters", "-d", f"tcp:{peer.address}", status=1, env=TOKEN).stderr

    with concurrent.futures.ThreadPoolExecutor(4) as threads:
        for (_, expected), said in zip(MISBEHAVIOUR, threads.map(complaint, MISBEHAVIOUR)):
            assert expected in said


def test_a_fixed_program_is_all_that_runs(agent, cli, work):
    with agent.start("--port", 0, "-A", "echo", "fixed", "--port", env=TOKEN) as waiting:
        try:
            port = int(waiting.stdout.readline().rsplit(":")[1])
            assert any("Waiting for Plumbline's window" in line for line in waiting.stdout)
            record = ["record", "-d", f"tcp:127.0.0.1:{port}", "-o", work]

            for _ in range(2):
                assert cli.run(*record, env=TOKEN).stdout == "fixed --port\n"
            for other in (["touch", "ran"], ["--system-wide"], ["--env", "A=b", "echo", "fixed", "--port"]):
                assert (
                    "only launches “echo fixed --port”"
                    in cli.run(*record, *other, env=TOKEN, status=1).stderr
                )
            assert "without -A" in cli.run(*record, "--gpu-layer", "on", env=TOKEN).stderr
            # The server does not rely on the host for that.
            assert run_raw(port, "touch", "ran").endswith(bytes([126])) and not (work / "ran").exists()
        finally:
            waiting.send_signal(signal.SIGINT)
    assert waiting.returncode == 0


def test_the_address_is_remembered(agent):
    with socket.socket() as taken:
        taken.bind(("127.0.0.3", 0))
        port = taken.getsockname()[1]
        agent.run("--configure", "--server-ip", "127.0.0.3", "--port", port)
        taken.listen()
        assert "another --port" in agent.run("--start-server", status=1).stderr

    assert "--server-ip takes" in agent.run("--configure", "--server-ip", "board", status=2).stderr
    assert agent.run("--start-server").stdout.startswith(f"Listening on 127.0.0.3:{port}\n")


def test_stopping_the_server_ends_a_capture_and_keeps_it(agent, cli):
    with cli.start(
        "record",
        "-d",
        f"tcp:127.0.0.1:{agent.serve()}",
        "-o",
        "a.plumb",
        "sh",
        "-c",
        "echo $$; exec sleep 60",
        env=TOKEN,
    ) as process:
        pid = process.stdout.readline().strip()
        agent.run("--stop-server")
        assert "was lost" in process.communicate(timeout=30)[1]

    assert "link-lost" in cli.warnings("a.plumb")
    wait_until(lambda: not os.path.exists(f"/proc/{pid}/fd/0"), "the program to end")


def test_install_agent_and_discovery(rig):
    def ids():
        return [row["id"] for row in rig.cli.json("devices")]

    def install(*options):
        said = rig.cli.run("install-agent", *options)
        assert said.stdout == "/data/local/tmp/plumbline-agent\n"
        return (rig.root / "data/local/tmp/plumbline-agent").stat().st_ino, said.stderr

    assert ids() == [SERIAL, "local"] and not list((rig.root / "data/local/tmp").iterdir())
    assert install()[0] == install()[0] != install("--force")[0]
    assert f"-d tcp:@{SERIAL} " in install("--start-server")[1]
    assert ids() == [SERIAL, f"tcp:@{SERIAL}", "local"]
    rig.cli.run(
        "record", "-d", f"tcp:@{SERIAL}", "--package", "com.acme.racer", "--duration", "0.2", "-o", "a.plumb"
    )
    assert rig.cli.counters("a.plumb")["process.rss"]["max"] > 0

    rig.shell("/data/local/tmp/plumbline-agent --stop-server")
    assert ids() == [SERIAL, "local"]


def test_install_agent_over_ssh_needs_no_environment(work):
    with Rig(work, "--linux", "--no-server") as rig:
        peers.start_sshd(rig)
        rig.inside("ip", "address", "add", "192.0.2.7/32", "dev", "lo")
        start = ["install-agent", "-d", "ssh:board", "--start-server", "--server-ip"]

        assert "this device's addresses" in rig.cli.run(*start, "192.0.2.8", status=1).stderr
        said = rig.cli.run(*start, "192.0.2.7").stderr

        assert "not encrypted" in said
        assert (
            rig.cli.run("record", "-d", "tcp:192.0.2.7", "-o", "a.plumb", "id", "-u").stdout
            == f"{peers.BOARD_UID}\n"
        )


def test_a_server_on_every_address_is_added_by_the_name_behind_an_alias(work):
    with Rig(work, "--linux", "--no-server") as rig:
        peers.start_sshd(rig)

        rig.cli.run("install-agent", "-d", "ssh:board", "--start-server", "--server-ip", "0.0.0.0")

        row = rig.cli.json("devices", env={"PLUMBLINE_TOKEN": "another server's"})[0]
        assert (row["id"], row["state"]) == ("tcp:127.0.0.1:62472", "device")


def test_a_server_with_no_home_is_stopped_from_a_login(agent):
    agent.serve()
    agent.run("--stop-server")
    agent.run("--start-server", "--port", 0, env={"HOME": ""})

    assert "has stopped" in agent.run("--stop-server").stdout
