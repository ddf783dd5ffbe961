"""The agent's side of the pipe: framing, queries, endings, and a host that cannot keep up."""

import collections
import errno
import os
import re
import signal
import subprocess
import time

import pytest
from support import agent, paths
from support.cli import wait_until

LIST_COUNTERS, LIST_PROCESSES, LIST_FOLDER = 1, 2, 3
SECOND = 10**9


@pytest.fixture
def sleeper():
    with subprocess.Popen(["sleep", "600"]) as process:
        yield process
        process.kill()


def test_stream_is_framed_as_the_format_says():
    said = agent.run(
        stream=7, target=agent.PROGRAM, command=["sleep", "600"], counters=["*"], duration_ns=SECOND
    )

    (start,), (end,) = said.records["start"], said.records["end"]
    assert start.chunk == 0 and said.chunks[-1].type == agent.END
    assert {(chunk.stream, chunk.flags) for chunk in said.chunks} == {(7, 1)}
    assert end.reason == agent.DURATION and end.time_ns >= start.time_ns + SECOND
    assert max(chunk.end_ns for chunk in said.chunks) == end.time_ns
    assert said.records["clocks"][0].realtime_ns > 0

    definitions = collections.defaultdict(set)
    for track in said.records["track"]:
        definitions[track.id].add(track.chunk)
    assert {len(chunks) for chunks in definitions.values()} == {2}

    for name in ("process.cpu_time", "process.io_read", "thread.cpu_time", "network.sent"):
        assert said.points(name)[0] == (start.time_ns, None)
    for name in ("cpu.usage", "memory.available", "process.threads"):
        assert said.points(name)[0][0] == start.time_ns and said.points(name)[0][1] is not None


def test_slow_rate_still_tells_the_time():
    with agent.Agent(counters=["memory.available"], rate_hz=1) as running:
        running.read_until(lambda: len(running.points("memory.available")) == 3)

    assert len({chunk.end_ns for chunk in running.chunks}) > 6


def test_slow_rate_takes_a_new_programs_memory_once_it_is_loaded():
    with agent.Agent(
        target=agent.PROGRAM, command=["sleep", "600"], counters=["process.rss"], rate_hz=1
    ) as running:
        running.read_until(lambda: running.values("process.rss"))

    assert running.points("process.rss")[0] == (running.records["start"][0].time_ns, None)
    assert running.points("process.rss")[1][0] < running.records["start"][0].time_ns + SECOND


def test_thread_name_is_kept_byte_for_byte():
    command = ["sh", "-c", r"printf 'a\\b\nc' >/proc/$$/comm; sleep 600; true"]

    with agent.Agent(target=agent.PROGRAM, command=command, counters=["thread.*"]) as running:
        running.read_until(lambda: any(owner.name.startswith("a") for owner in running.records["owner"]))

    assert "a\\b\nc" in {owner.name for owner in running.records["owner"]}


def test_slow_files_keep_their_own_pace(sleeper):
    counters = ["process.cpu_time", "memory.available"]

    said = agent.run(
        target=agent.PROCESS, pid=sleeper.pid, counters=counters, rate_hz=10000, duration_ns=SECOND
    )

    assert said.tracks("process.cpu_time")[0].period == SECOND // 10000
    assert len(said.points("memory.available")) <= 13
    assert "perf-denied" in said.warnings() or len(said.points("process.cpu_time")) > 130


def test_stop_leaves_an_attached_process_running(sleeper):
    with agent.Agent(target=agent.PROCESS, pid=sleeper.pid, counters=["*"]) as running:
        running.started().send("stop")
        assert running.finish() == agent.STOPPED

    assert sleeper.poll() is None and not running.records["exit"]


def test_exit_of_an_attached_process_ends_the_capture(sleeper):
    with agent.Agent(target=agent.PROCESS, pid=sleeper.pid, counters=["*"]) as running:
        running.started()
        sleeper.kill()
        assert running.finish() == agent.TARGET_EXITED

    assert not running.records["exit"][0].has_status
    assert running.points("process.rss")[-1][1] is None


def test_silence_ends_the_agent():
    said = agent.run(counters=["cpu.usage"], silence_ns=SECOND // 5)

    assert said.records["end"][0].reason == agent.CUT_SHORT and "host-silent" in said.warnings()


def test_heartbeats_outweigh_the_agents_own_pause():
    with agent.Agent(counters=["memory.available"], silence_ns=2 * SECOND) as running:
        running.started().process.send_signal(signal.SIGSTOP)
        time.sleep(2.2)
        running.send("heartbeat")
        running.process.send_signal(signal.SIGCONT)
        start_ns = running.records["start"][0].time_ns
        running.read_until(lambda: running.chunks[-1].end_ns > start_ns + 2.4 * SECOND).send("stop")
        assert running.finish() == agent.STOPPED


def test_slow_link_loses_counted_lines_and_never_holds_the_program(cli, work):
    """The host reads nothing until the program has printed its last line."""
    command = ["sh", "-c", "seq 1000000; touch done"]
    request = agent.message("request", target=agent.PROGRAM, command=command, folder=str(work), rate_hz=100)

    with subprocess.Popen([agent.NATIVE, "--pipe"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        os.write(process.stdin.fileno(), request)
        wait_until((work / "done").exists, "the program to finish")
        with open(f"/proc/{process.pid}/status") as status:
            assert int(status.read().split("VmHWM:")[1].split()[0]) < 8000
        (work / "a.plumb").write_bytes(process.stdout.read())

    with open(work / "a.plumb", "rb") as stream:
        lost = sum(loss.lines for loss in agent.Stream().read_all(stream).records["loss"])
    (track,) = cli.info("a.plumb")["tracks"]
    assert lost > 0 and track["count"] + lost == 1000000
    assert b"1000000" in (work / "a.plumb").read_bytes(), "the last line was lost"


def test_burst_of_output_is_kept_whole(cli):
    echoed = cli.run("record", "-C", "process.cpu_time", "-o", "a.plumb", "--", "seq", "50000").stdout

    assert echoed.split() == list(map(str, range(1, 50001)))


def test_many_threads_lower_the_rate_with_a_warning():
    command = [str(paths.PROGRAMS / "workload"), "--threads", "200", "--wait"]

    with agent.Agent(target=agent.PROGRAM, command=command, counters=["*"], rate_hz=10000) as running:
        running.read_until(lambda: {"rate-lowered", "perf-denied"} & set(running.warnings()))
        running.read_until(lambda: len(running.tracks("thread.cpu_time")) == 201)

    lowered = running.warnings().get("rate-lowered")
    assert lowered is None or re.search(r"at \d+ Hz rather than 10000 Hz", lowered.message)


@pytest.mark.parametrize(
    "fields, code",
    [
        ({"rate_hz": 0}, "bad-request"),
        ({"rate_hz": 10001}, "bad-request"),
        ({"action": 99}, "bad-request"),
        ({"target": 99}, "bad-request"),
        ({"target": agent.PACKAGE}, "bad-request"),
        ({"counters": ["absent.*", "nonsense"]}, "counter-unknown"),
        ({"target": agent.PROCESS, "pid": 2**40 + 1}, "no-such-process"),
        ({"target": agent.PROCESS, "pid": -1}, "no-such-process"),
        ({"action": LIST_FOLDER, "folder": "/no/such"}, "bad-folder"),
    ],
)
def test_impossible_request_fails_before_any_start(fields, code):
    said = agent.run(**fields)

    assert [failure.code for failure in said.records["failure"]] == [code]
    assert said.records["failure"][0].fix and not said.records["start"]


def test_what_cannot_be_recorded_is_named_and_the_rest_records():
    said = agent.run(counters=["nonsense", "process.rss", "memory.available"], duration_ns=1)

    assert "nonsense" in said.warnings()["counter-unknown"].message
    assert "counter-needs-target" in said.warnings()
    assert said.values("memory.available")


@pytest.mark.parametrize("junk", [b"", b"hello\n", agent.message("request", rate_hz=1)[:-2]])
def test_junk_on_stdin_is_refused(junk):
    result = subprocess.run([agent.SANITIZED, "--pipe"], input=junk, capture_output=True, timeout=60)

    assert (result.returncode, result.stdout) == (1, b"")
    assert b"no valid request" in result.stderr


def test_counters_are_listed_with_reasons():
    offers = {offer.name: offer for offer in agent.run(action=LIST_COUNTERS).records["offer"]}

    for name in "cpu_time page_faults context_switches rss".split():
        assert offers[f"process.{name}"].available and offers[f"process.{name}"].needs_target
    assert offers["cpu.usage"].available and offers["memory.available"].available
    documented = "".join(
        (paths.SOURCE / f"docs/{page}.md").read_text() for page in ("counters", "gpu", "drm", "npu")
    )
    for offer in offers.values():
        name = "pmu.event.NAME" if offer.name.startswith("pmu.event.") else offer.name
        assert offer.title and offer.description and offer.group and f"`{name}" in documented
        assert offer.available or offer.reason.startswith(("Denied", "Not present"))


def test_processes_are_listed(sleeper):
    processes = {process.pid: process for process in agent.run(action=LIST_PROCESSES).records["process"]}

    listed = processes[sleeper.pid]
    assert (listed.name, listed.command, listed.uid, listed.is_own) == ("sleep", "sleep 600", os.getuid(), 1)
    assert "kthreadd" not in {process.name for process in processes.values()}


def test_folder_is_listed(work):
    (work / "folder").mkdir()
    (work / "plain\n'name").touch()
    (work / "link").symlink_to("/bin/sh")
    (work / "broken").symlink_to("nowhere")

    files = agent.run(action=LIST_FOLDER, folder=str(work)).records["file"]

    assert {file.name: (file.is_folder, file.is_executable) for file in files} == {
        "folder": (1, 0),
        "plain\n'name": (0, 0),
        "link": (0, 1),
        "broken": (0, 0),
    }


def test_run_by_hand_it_explains_itself():
    result = subprocess.run([agent.NATIVE], capture_output=True, text=True, timeout=60)

    assert result.returncode == 2 and "--pipe" in result.stderr
    assert subprocess.check_output([agent.NATIVE, "--version"], text=True).startswith("plumbline-agent 0.")


def test_only_a_file_that_can_be_an_image_is_sent(work):
    os.mkfifo(work / "fifo")
    (work / "huge").write_bytes(agent.NATIVE.read_bytes()[:4096])
    os.truncate(work / "huge", 2**35)
    refusals = {
        "fifo": errno.ENOEXEC,
        "fifo!/a.so": errno.ENOEXEC,
        "/dev/zero": errno.ENOEXEC,
        "huge": errno.EFBIG,
    }

    for name, error in refusals.items():
        with agent.Agent(action=agent.READ_IMAGE, image=str(work / name)) as said:
            assert said.read_until(lambda: said.records["contents"]).records["contents"][0].error == error
