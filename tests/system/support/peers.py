"""The other ends of a route: OpenSSH, the agent server, a TLS peer, and peers that misbehave."""

import contextlib
import os
import re
import select
import shutil
import socket
import struct
import subprocess
import threading

import pytest
from OpenSSL import SSL, crypto
from support import paths
from support.cli import Program, wait_until

BOARD_UID = 4321
SSHD = paths.DEPS / "sshd"


class Peer:
    """Runs serve(connection) on a thread for each connection to a loopback port, the rig's if given."""

    def __init__(self, serve, rig=None):
        self.listener = rig.socket() if rig else socket.socket()
        self.listener.bind(("127.0.0.1", 0))
        self.listener.listen()
        self.address = "127.0.0.1:%d" % self.listener.getsockname()[1]
        self.connections = []
        threading.Thread(target=self._accept, args=[serve], daemon=True).start()

    def _accept(self, serve):
        def run(connection):
            with contextlib.suppress(OSError, EOFError, SSL.Error), connection:
                serve(connection)

        with contextlib.suppress(OSError):
            while True:
                self.connections.append(self.listener.accept()[0])
                threading.Thread(target=run, args=self.connections[-1:], daemon=True).start()

    def __enter__(self):
        return self

    def cut(self):
        for each in self.connections:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def __exit__(self, *exception):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.cut()


def read(connection, size):
    data = b""
    while len(data) < size:
        if not (more := connection.recv(size - len(data))):
            raise EOFError
        data += more
    return data


def stay_mute(connection):
    while connection.recv(4096):
        pass


def packet(command, first=0, second=0, payload=b"", size=None, magic=None):
    (word,) = struct.unpack("<I", command)
    header = (word, first, second, size or len(payload), sum(payload), magic or word ^ 0xFFFFFFFF)
    return struct.pack("<6I", *header) + payload


def read_packet(connection):
    command, first, second, size, checksum, _ = struct.unpack("<4s5I", read(connection, 24))
    payload = read(connection, size)
    assert checksum == sum(payload)
    return command, first, second, payload


def relay(near, far, seen=None):
    """Carries bytes both ways until one side closes."""
    with far:
        while True:
            pending = [near] if isinstance(near, SSL.Connection) and near.pending() else []
            for source in pending or select.select([near, far], [], [])[0]:
                if not (data := source.recv(65536)):
                    return
                if seen is not None:
                    seen.append(data)
                (far if source is near else near).sendall(data)


def connect(port, rig=None):
    connection = rig.socket() if rig else socket.socket()
    connection.connect(("127.0.0.1", port))
    return connection


def wireless_debugging(rig, is_paired, version=SSL.TLS1_3_VERSION):
    """Returns a serve function that answers with STLS, as Android 11 does, and inside TLS is the rig's adbd.
    is_paired takes the public key of the host's certificate, as PEM."""
    key, certificate = crypto.PKey(), crypto.X509()
    key.generate_key(crypto.TYPE_RSA, 2048)
    certificate.set_pubkey(key)
    certificate.gmtime_adj_notBefore(0)
    certificate.gmtime_adj_notAfter(3600)
    certificate.sign(key, "sha256")
    context = SSL.Context(SSL.TLS_SERVER_METHOD)
    context.set_min_proto_version(version)
    context.set_max_proto_version(version)
    context.use_certificate(certificate)
    context.use_privatekey(key)
    context.set_verify(
        SSL.VERIFY_PEER | SSL.VERIFY_FAIL_IF_NO_PEER_CERT,
        lambda _, theirs, *rest: is_paired(crypto.dump_publickey(crypto.FILETYPE_PEM, theirs.get_pubkey())),
    )

    def serve(connection):
        greeting = read_packet(connection)
        connection.sendall(packet(b"STLS", 0x01000000))
        assert read_packet(connection)[:2] == (b"STLS", 0x01000000)
        tls = SSL.Connection(context, connection)
        tls.set_accept_state()
        tls.do_handshake()
        adbd = connect(5555, rig)
        adbd.sendall(packet(*greeting))
        relay(tls, adbd)

    return serve


def own_public_key(cli):
    key = crypto.load_privatekey(crypto.FILETYPE_PEM, (cli.folder / "home/.android/adbkey").read_bytes())
    return crypto.dump_publickey(crypto.FILETYPE_PEM, key)


def start_sshd(rig):
    """Starts OpenSSH in the rig, as a user of its own; it ends with the rig. The host "board" is then in the
    configuration of the `ssh` on rig.cli's PATH. Returns the folder of both sides' files."""
    if not (SSHD / "usr/sbin/sshd").exists():
        pytest.skip("needs sshd, which build-aux/test fetches")
    folder = rig.cli.folder / "ssh"
    for name in ("bin", "home", "run"):
        (folder / name).mkdir(parents=True)
    for name in ("host", "client"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
    for name in ("host", "home"):
        os.chown(folder / name, BOARD_UID, BOARD_UID)
    (folder / "passwd").write_text(f"pi:x:{BOARD_UID}:{BOARD_UID}::{folder}/home:/bin/sh\n")
    (folder / "known").write_text("[127.0.0.1]:2222 " + (folder / "host.pub").read_text())
    (folder / "sshd.conf").write_text(
        f"ListenAddress 127.0.0.1:2222\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/client.pub\n"
        f"StrictModes no\nPidFile none\nSetEnv TMPDIR={folder}/home\n"
    )
    (folder / "ssh.conf").write_text(
        f"Host board\nHostName 127.0.0.1\nPort 2222\nUser pi\nRequestTTY force\nHost *\nIdentityAgent none\n"
        f"IdentitiesOnly yes\nIdentityFile {folder}/client\nUserKnownHostsFile {folder}/known\n"
    )
    (folder / "bin/ssh").write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {folder}/ssh.conf "$@"\n')
    (folder / "bin/ssh").chmod(0o755)
    # The user may have no way into the checkout.
    shutil.copytree(SSHD / "usr", folder / "usr", ignore=shutil.ignore_patterns("share"))

    script = (
        f'mount --bind "$0/passwd" /etc/passwd && exec setpriv --reuid {BOARD_UID} '
        f"--regid {BOARD_UID} --clear-groups env -i "
        ' LD_LIBRARY_PATH="$0/usr/lib/x86_64-linux-gnu" "$0/usr/sbin/sshd" -f "$0/sshd.conf"'
    )
    rig.inside("unshare", "--mount", "sh", "-c", script, folder)
    wait_until(lambda: ":2222" in rig.inside("ss", "-Hltn").stdout, "sshd")
    rig.cli.env.update(PATH=f"{folder}/bin:{os.environ['PATH']}", XDG_RUNTIME_DIR=str(folder / "run"))
    return folder


class Agent(Program):
    """Runs plumbline-agent by hand, with a home of its own. A server that is left is stopped."""

    path, timeout = paths.AGENT, 60

    def __init__(self, folder, wrapper=()):
        self.folder, self.wrapper = folder, list(wrapper)
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder)}

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.run("--stop-server")

    def start(self, *args, **options):
        return super().start(*args, wrapper=self.wrapper, **options)

    def serve(self, *args, token="sesame"):
        """Returns the port of a new server."""
        said = self.run("--start-server", "--port", 0, *args, env={"PLUMBLINE_TOKEN": token}).stdout
        return int(re.match(r"Listening on 127.0.0.1:(\d+)", said)[1])


@pytest.fixture
def agent(work):
    with Agent(work) as by_hand:
        yield by_hand
