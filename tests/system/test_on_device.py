"""Captures that the agent makes with no host, and fetching them."""

import json
import pathlib
import random
import resource
import signal

import pytest
from support import paths, routes
from support.rig import SERIAL

WORK = [routes.WORKLOAD, "--seconds", "0.7", "--pages", "3000", "--report", "-"]


def test_a_program(agent, cli):
    said = agent.run("-o", "a.plumb", "--sample-rate", 500, "-A", *WORK)

    info, counters, kernel = cli.info("a.plumb"), cli.counters("a.plumb"), json.loads(said.stdout)
    assert info["complete"] and info["target"]["exit_status"] == 0 and info["samples"] > 100
    assert info["target"]["command"] == list(map(str, WORK))
    assert counters["process.page_faults"]["total"] == pytest.approx(kernel["page_faults"], rel=0.02)
    cli.run("record", "-o", "b.plumb", "--sample-rate", 500, *WORK)
    assert {id.split("[")[0] for id in counters} == {id.split("[")[0] for id in cli.counters("b.plumb")}


def test_a_folder_gets_a_new_file_each_time(agent, cli, work):
    odd = 'a "b"\\\n'
    made = [
        agent.run("-o", work, "-Ccpu.usage", "--app=printf", "%.1s", odd).stdout.splitlines()[-1]
        for _ in range(2)
    ]

    assert len(set(made)) == 2 and {pathlib.Path(path).parent for path in made} == {work}
    assert cli.info(made[0])["target"]["command"] == ["printf", "%.1s", odd]
    assert {line.split("\t")[2] for line in agent.run("--print", "captures").stdout.splitlines()} == set(made)


def test_live_values_and_a_stop(agent, cli):
    with agent.start("-o", "a.plumb", "-C", "memory.available", "--live", "--system-wide") as process:
        _, _, name, value, unit = process.stdout.readline().split()
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=30)

    row = cli.counters("a.plumb")[name]
    assert process.returncode == 0 and cli.info("a.plumb")["complete"]
    assert unit == "bytes" and row["min"] - 1 <= float(value) <= row["max"] + 1


def test_counters_are_listed(agent, cli):
    listed = [line.split()[0] for line in agent.run("--print", "counters").stdout.splitlines()]

    assert "process.cpu_time" in listed and set(listed) <= {
        row["id"] for row in cli.json("counters", "-d", "local")
    }


def test_nothing_is_lost_to_a_failure(agent, cli, work):
    (work / "old").write_text("old")

    assert "--force" in agent.run("-o", "old", "-A", "true", status=1).stderr
    assert "nowhere" in agent.run("-o", "old", "--force", "-A", "nowhere", status=1).stderr
    assert "No counter matches" in agent.run("-o", "new", "-C", "nothing", "--system-wide", status=1).stderr
    assert "Cannot make" in agent.run("-o", "no/folder/", "-A", "touch", "ran", status=1).stderr
    assert [(path.name, path.read_text()) for path in work.iterdir()] == [("old", "old")]

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    assert (
        "File too large"
        in agent.run("-o", "old", "--force", "-A", "sleep", 60, status=1, preexec_fn=limit).stderr
    )
    assert not cli.info("old")["complete"] and cli.counters("old")["cpu.usage"]["count"] > 0


@pytest.mark.parametrize(
    "args, complaint",
    [
        ("-o a", "one target"),
        ("-o a --pid 1 --system-wide", "one target"),
        ("-o a ls", "after -A"),
        ("-o", "needs a value"),
        ("-o a --system-wide --rate 1k", "from 1 to 10000"),
        ("-o a --system-wide --duration nan", "seconds above 0"),
        ("--system-wide", "goes with -o"),
        ("-o a --port 1 -A ls", "goes with --start-server"),
        ("--start-server --stop-server", "do not go together"),
        ("--print things", "counters or captures"),
    ],
)
def test_bad_usage(agent, args, complaint):
    assert complaint in agent.run(*args.split(), status=2).stderr


def test_any_words_before_help_end_cleanly(agent):
    choose = random.Random(1).choices
    pieces = [
        "-o",
        "-C",
        "-C,",
        "--rate",
        "--rate=",
        "--pid=9" + "9" * 30,
        "--live",
        "--live=1",
        "-",
        "--",
        "",
        "é",
        "-h",
    ]
    for _ in range(60):
        with agent.start(*choose(pieces, k=3), "--help", "--help") as process:
            stderr = process.communicate(timeout=30)[1]
        assert (process.returncode, stderr.count("\n")) in ((0, 0), (2, 1)), stderr


def test_a_capture_is_fetched_and_gets_its_symbols(rig, work):
    agent, program = rig.cli.run("install-agent").stdout.strip(), rig.push(paths.PROGRAMS / "workload")
    assert rig.cli.json("fetch") == []
    path = "/data/local/tmp/a 'b'.plumb"
    rig.shell(f'{agent} -o "{path}" --sample-rate 500 -A {program} --seconds 0.3')

    (row,) = rig.cli.json("fetch")
    copies = [rig.cli.run("fetch", row["path"]).stdout.strip() for _ in range(2)]

    original = (rig.root / path[1:]).read_bytes()
    assert (row["path"], row["size"]) == (path, len(original)) and len(set(copies)) == 2
    assert (work / copies[0]).read_bytes().startswith(original)
    info = rig.cli.info(copies[0])
    assert info["complete"] and (info["device"]["id"], info["device"]["name"]) == (SERIAL, "Pixel 8")
    rig.cli.run("symbols", "--download", copies[0])
    assert "work" in {row["function"] for row in rig.cli.report(copies[0], "functions")}

    assert "--force" in rig.cli.run("fetch", path, "-o", copies[1], status=1).stderr
    assert "not a Plumbline capture" in rig.cli.run("fetch", program, status=1).stderr
    assert "No such file" in rig.cli.run("fetch", "/nowhere", status=1).stderr
    assert not list(work.glob(".plumbline-*"))
