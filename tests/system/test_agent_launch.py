"""Launching a program: what it is given, what it says, and why it would not start."""

import os
import signal
import struct

import pytest
from support import agent, paths
from support.cli import wait_until


def launch(*command, **options):
    return agent.run(target=agent.PROGRAM, command=list(map(str, command)), **options)


def script(path, text, mode=0o755):
    path.write_bytes(text.encode())
    path.chmod(mode)
    return path


def test_arguments_environment_and_folder_arrive_intact(work):
    words = ["two words", "", "$HOME", "it's", "é\n*"]
    program = script(work / "show", '#!/bin/sh\nprintf "%s\\0" "$(pwd)" "$COLOUR" "$HOME" "$@" >seen\n')

    launch(program, *words, environment=["COLOUR=a=b c"], folder=str(work), env={"HOME": "/kept"})

    assert (work / "seen").read_text().split("\0")[:-1] == [str(work), "a=b c", "/kept", *words]


def test_program_inherits_nothing_of_the_agents_tuning(work):
    report = "grep -E '^Sig(Blk|Ign)' /proc/self/status; nice; cat /proc/self/timerslack_ns; ulimit -n"
    report += "; ls /proc/self/fd; cat"

    launch("sh", "-c", f"({report}) >seen", folder=str(work), wrapper=["prlimit", "--nofile=512:"])

    with open("/proc/self/timerslack_ns") as slack:
        expected = ["SigBlk:", "0" * 16, "SigIgn:", "0" * 16, str(os.nice(0)), slack.read().strip(), "512"]
    assert (work / "seen").read_text().split() == [*expected, "0", "1", "2", "3"]


def test_bare_name_is_tried_in_the_working_folder_and_then_in_path(work):
    (work / "bin").mkdir()
    script(work / "bin/tool", "#!/bin/sh\nexit 4\n")
    options = {"folder": str(work), "environment": [f"PATH=/nowhere:{work}/bin"]}

    assert launch("tool", **options).records["exit"][0].status == 4
    script(work / "tool", "not a program", 0o644)
    assert launch("tool", **options).records["exit"][0].status == 4
    script(work / "tool", "#!/bin/sh\nexit 3\n")
    assert launch("tool", **options).records["exit"][0].status == 3


def foreign_program(work):
    """A machine that no kernel runs, so that no emulator registered here can step in."""
    image = bytearray(agent.NATIVE.read_bytes())
    image[18:20] = struct.pack("<H", 0x7777)
    (work / "foreign").write_bytes(image)
    (work / "foreign").chmod(0o755)
    return "./foreign"


def program_without_loader(work):
    image = (paths.PROGRAMS / "workload").read_bytes().replace(b"/ld-linux", b"/no-linux", 1)
    (work / "dynamic").write_bytes(image)
    (work / "dynamic").chmod(0o755)
    return "./dynamic"


@pytest.mark.parametrize(
    "make, code, words",
    [
        (
            lambda work: "no-such-tool",
            "program-missing",
            "“no-such-tool” was not found in the working folder",
        ),
        (lambda work: "./no/such", "program-missing", "“./no/such” was not found"),
        (lambda work: "", "program-missing", "empty"),
        (
            lambda work: script(work / "a", "#!/bin/sh\n", 0o644).name,
            "program-not-executable",
            "not executable",
        ),
        (lambda work: work, "program-not-executable", "is a folder"),
        (lambda work: script(work / "a", "echo hello\n"), "program-not-executable", "#! line"),
        (
            lambda work: script(work / "a", "#! /no/python -u\n"),
            "interpreter-missing",
            "interpreter /no/python,",
        ),
        (lambda work: script(work / "a", "#!/bin/sh\r\n"), "interpreter-missing", "Windows line endings"),
        (program_without_loader, "interpreter-missing", "/no-linux"),
        (foreign_program, "program-wrong-architecture", f"this device is {os.uname().machine}"),
    ],
)
def test_launch_failure_names_its_cause(work, make, code, words):
    said = launch(make(work), folder=str(work), counters=["*"])

    (failure,) = said.records["failure"]
    assert failure.code == code
    assert words in f"{failure.message} {failure.fix}"
    assert said.records["end"][0].reason == agent.CUT_SHORT
    assert len(said.chunks) == 2


def test_missing_folder_is_named(work):
    (failure,) = launch("true", folder=str(work / "gone")).records["failure"]

    assert failure.code == "bad-folder" and "gone" in failure.message


def test_launch_failure_reaches_the_user_and_leaves_no_capture(cli, work):
    complaint = cli.run("record", "-o", "a.plumb", "--", foreign_program(work), status=1).stderr

    assert "“./foreign” is built for another architecture" in complaint
    assert not (work / "a.plumb").exists()


def test_output_and_status_go_into_the_capture(cli):
    text = r"echo one; echo two >&2; head -c 9000 /dev/zero | tr '\0' x; printf '\nlast'; exit 7"

    cli.run("record", "-o", "a.plumb", "--", "sh", "-c", text)

    lines = [(row["tag"], row["text"]) for row in cli.report("a.plumb", "log")]
    lines.remove(("stderr", "two"))
    assert lines[0] == ("stdout", "one") and lines[-1] == ("stdout", "last")
    assert "".join(text for _, text in lines[1:-1]) == "x" * 9000
    assert cli.info("a.plumb")["target"]["exit_status"] == 7


def test_long_and_unfinished_lines_are_echoed_unaltered(cli, work):
    text = "a" + "é€😀" * 3000 + "\nprompt: "
    (work / "text").write_text(text, encoding="utf-8")
    pause_inside_a_character = r"cat text; printf '\342\202'; sleep 0.8; printf '\254'; sleep 0.8; printf end"

    echoed = cli.run("record", "-o", "a.plumb", "--", "sh", "-c", pause_inside_a_character).stdout

    assert echoed == text + "€end"


def test_crash_is_told_from_an_exit():
    (exit,) = launch("sh", "-c", "kill -KILL $$").records["exit"]

    assert (exit.has_status, exit.status, exit.signal, exit.by_agent) == (1, 137, signal.SIGKILL, 0)


def start_family(work, prelude="", **options):
    """Returns the agent, and the pids of a program, its child and its grandchild."""
    text = f"{prelude} (sleep 600 & echo $! >grandchild; wait) & echo $$ $! >pids; wait"
    running = agent.Agent(target=agent.PROGRAM, command=["sh", "-c", text], folder=str(work), **options)
    files = [work / "pids", work / "grandchild"]
    wait_until(lambda: all(file.exists() and file.read_text() for file in files), "the program")
    return running, [int(pid) for file in files for pid in file.read_text().split()]


@pytest.mark.parametrize(
    "end",
    [
        lambda running: running.send("stop"),
        lambda running: running.hang_up(),
        lambda running: running.process.send_signal(signal.SIGHUP),
        lambda running: running.process.terminate(),
        lambda running: running.process.kill(),
    ],
    ids=["stop", "hang-up", "SIGHUP", "SIGTERM", "SIGKILL"],
)
def test_nothing_outlives_the_agent(work, end):
    running, pids = start_family(work, counters=["*"])

    with running:
        pid = running.started().process.pid
        with open(f"/proc/{pid}/task/{pid}/children") as children:
            pids += map(int, children.read().split())
        end(running)
        wait_until(lambda: not any(map(agent.is_running, [pid, *pids])), "everything to end")


def test_program_that_ignores_sigterm_is_killed(work):
    running, pids = start_family(work, "trap '' TERM;")

    with running:
        running.send("stop")
        assert running.finish() == agent.STOPPED

    (exit,) = running.records["exit"]
    assert (exit.signal, exit.by_agent) == (signal.SIGKILL, 1)
    assert not any(map(agent.is_running, pids))


def test_daemon_left_by_the_program_is_ended_with_a_warning(work):
    text = "setsid sh -c 'echo $$ >pid; exec sleep 600' & until [ -s pid ]; do sleep 0.01; done"

    said = launch("sh", "-c", text, folder=str(work))

    assert "children-ended" in said.warnings()
    assert not agent.is_running(int((work / "pid").read_text()))
