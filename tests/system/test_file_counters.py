"""Numbers in /sys and /proc that a template declares."""

import json
import subprocess

import pytest
from support import paths
from support.gpu import Gpu
from support.rig import SERIAL, Rig

BOARD = "/sys/class/board"
FILES = {"board/soc:qcom,pm[0]/status": "mode 2\nrail: 3300 mV, 450 mA", "board/hwmon7/temp": -4500}


def write_template(work, *files):
    (work / "board.json").write_text(json.dumps({"files": list(files)}))


def test_declared_files_are_recorded_through_adbd(work, cli):
    board = Gpu(work, sys_class={**FILES, "board/secret": 1, "board/energy": f"{999_999_000:9}"})
    (board.sys_class / "board/secret").chmod(0o600)
    status = f"{BOARD}/soc:qcom,pm[0]/status"
    write_template(
        work,
        {"id": "board.current", "path": status, "key": "rail", "field": 2, "scale": 0.001, "unit": "A"},
        {"id": "board.heat", "path": f"{BOARD}/hwmon*/temp", "scale": 1e-3, "unit": "°C", "title": "Board"},
        {"id": "board.energy", "path": f"{BOARD}/energy", "wrap": 10**9, "scale": 1e-6, "unit": "J"},
        {"id": "board.secret", "path": f"{BOARD}/secret"},
        {"id": "board.gone", "path": f"{BOARD}/gone"},
        {"id": "board.wrong", "path": status, "key": "fan"},
    )
    # The total wraps once, and grows by 2 J.
    script = f"sleep 0.3; printf '%9d' 1999000 1<>{BOARD}/energy; sleep 0.3"
    with Rig(work, *board.rig_options) as rig:
        said = rig.cli.run(
            "record", "-d", SERIAL, "-t", "board.json", "-o", "a.plumb", "--", "sh", "-c", script
        )
    found = cli.counters("a.plumb")
    assert (found["board.current"]["max"], found["board.current"]["unit"]) == (0.45, "A")
    assert found["board.heat"]["min"] == found["board.heat"]["max"] == -4.5
    assert found["board.energy"]["total"] == pytest.approx(2, rel=1e-9)
    assert not {"board.secret", "board.gone", "board.wrong"} & set(found)

    warnings = [(w["code"], w["message"]) for w in cli.info("a.plumb")["warnings"]]
    for code, words in [
        ("counter-denied", f"may not read {BOARD}/secret"),
        ("counter-not-present", f"there is no {BOARD}/gone"),
        ("counter-not-present", "has no such number"),
        ("derived-input-missing", "board.secret, board.gone, board.wrong"),
    ]:
        assert [message for found_code, message in warnings if found_code == code and words in message]
    assert f"Denied: {BOARD}/secret" in said.stderr


def test_star_leaves_brackets_alone_and_tells_of_a_denial(work, cli):
    board = Gpu(work, sys_class={**FILES, "board/closed/hwmon0/temp": 1})
    (board.sys_class / "board/closed").chmod(0o711)
    write_template(
        work,
        {"id": "board.mode", "path": f"{BOARD}/soc:qcom,pm[0]/stat*"},
        {"id": "board.heat", "path": f"{BOARD}/closed/hwmon*/temp"},
    )
    with Rig(work, *board.rig_options) as rig:
        rig.cli.run("record", "-d", SERIAL, "-t", "board.json", "-o", "a.plumb", "--", "true")
    assert cli.counters("a.plumb")["board.mode"]["max"] == 2
    assert f"may not read {BOARD}/closed/hwmon*/temp" in cli.warnings("a.plumb")["counter-denied"]["message"]


def test_path_is_a_counter_on_the_host_and_on_the_device(work, cli):
    ids = ["/proc/meminfo#key=MemTotal", "/proc/vmstat#key=pgfault#total"]
    options = ["-C", ",".join(ids), "--system-wide", "--duration", "0.2"]
    cli.run("record", "-d", "local", *options, "-o", "host.plumb")
    subprocess.run([paths.AGENT, *options, "-o", "alone.plumb"], cwd=work, check=True, capture_output=True)
    with open("/proc/meminfo") as file:
        total = int(file.readline().split()[1])
    for capture in ("host.plumb", "alone.plumb"):
        found = cli.counters(capture)
        assert list(found) == ids and found[ids[0]]["mean"] == total and found[ids[1]]["total"] is not None


@pytest.mark.parametrize("way", ["/proc/self/root", "/proc/.?"])
def test_no_link_leads_out_of_sys_and_proc(work, cli, way):
    (work / "private").write_text("1234\n")
    id = f"{way}{work}/private"
    cli.run("record", "-d", "local", "-C", f"{id},memory.used", "-o", "a.plumb", "--", "true")
    assert id not in cli.counters("a.plumb")
    assert "leads out of /sys and /proc" in cli.warnings("a.plumb")["counter-not-present"]["message"]


def test_file_that_stays_at_zero_is_told_apart(work, cli):
    board = Gpu(work, sys_class={"board/busy": 0})
    options = ["-C", f"{BOARD}/busy,/proc/uptime", "--system-wide", "--duration", "0.1", "-o", "a.plumb"]
    cli.run("record", "-d", "local", *options, wrapper=board.wrapper)
    assert cli.warnings("a.plumb")["counter-zero"]["message"] == f"Zero throughout: {BOARD}/busy."


@pytest.mark.parametrize(
    "change, words",
    [
        ({"path": "/etc/shadow"}, "Only files under /sys and /proc"),
        ({"path": "/sys/../dev/zero"}, "Only files under /sys and /proc"),
        ({"path": None}, 'needs a "path"'),
        ({"id": None}, "needs an id"),
        ({"scale": "0,001"}, "“scale” must be a number"),
        ({"scale": 0}, "“scale” must be a number"),
        ({"field": 0}, "field"),
        ({"total": "yes"}, "true or false"),
        ({"pth": "/sys/x"}, "pth"),
    ],
)
def test_bad_declaration_is_refused_before_the_launch(work, cli, change, words):
    write_template(work, {"id": "a", "path": "/proc/uptime", **change})
    said = cli.run("record", "-t", "board.json", "--", "touch", "ran", status=2).stderr
    assert "In file number 1" in said and words in said and not (work / "ran").exists()
