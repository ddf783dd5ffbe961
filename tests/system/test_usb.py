"""libusb against real adbd as a USB gadget, in an emulated machine. tests/guest/usb-script has the steps."""

import json
import pathlib
import shutil
import subprocess
import tempfile

import pytest
from support import paths, routes


@pytest.fixture(scope="module")
def results():
    if not ((paths.DEPS / "guest-amd64").exists() and shutil.which("qemu-system-x86_64")):
        pytest.skip("needs QEMU and a guest kernel, which build-aux/test installs")
    with tempfile.TemporaryDirectory(prefix="plumbline-test-") as name:
        folder = pathlib.Path(name)
        folder.chmod(0o777)
        shutil.copy(paths.SOURCE / "tests/guest/usb-script", folder / "script")
        program = "/build" / routes.WORKLOAD.relative_to(paths.BUILD)
        (folder / "record").write_text(" ".join([*routes.RECORD, str(program), *routes.WORK]))
        subprocess.run([paths.SOURCE / "tests/guest/boot-usb", paths.DEPS, paths.BUILD, folder], check=True)
        yield folder


def test_a_capture(results, cli):
    routes.check(cli, results / "whole.plumb", "usb:RIG1")


def test_streams_and_full_packets(results):
    assert (results / "echoed").exists()


def test_unplugging_keeps_the_capture_and_a_replug_works(results, cli):
    assert (results / "cut.status").read_text() == "1\n" and "Check the cable" in (
        results / "cut.txt"
    ).read_text()
    assert "link-lost" in cli.warnings(results / "cut.plumb")
    assert cli.info(results / "cut.plumb")["duration_ns"] > 1e9
    again = cli.info(results / "again.plumb")
    assert again["complete"] and again["device"]["id"] == "usb:RIG1"


def test_the_list_follows_the_cable_and_the_server(results):
    firsts = [line.split()[0] for line in (results / "watched").read_text().splitlines()]
    steady = [first for first in firsts if first.endswith("=device")]

    assert steady[:4] == ["local=device", "usb:RIG1=device"] * 2 and steady[-1] == "RIG1=device"


def test_a_server_is_used_and_not_disturbed(results, cli):
    assert cli.info(results / "contested.plumb")["complete"]
    assert cli.info(results / "served.plumb")["complete"]
    assert (results / "server.txt").read_text() == "unharmed\n"


def test_a_busy_interface_is_named(results):
    assert "Another program has the USB device RIG1" in (results / "busy.txt").read_text()


def test_a_user_without_rights_gets_the_rule(results):
    row = json.loads((results / "denied.json").read_text())[0]
    rule = (paths.SOURCE / "data/70-plumbline.rules").read_text().splitlines()[-1]

    assert (row["id"], row["name"], row["state"]) == ("usb:RIG1", "Gadget", "no permissions")
    assert rule in (results / "denied.txt").read_text()
