"""Annotations, and the channel that they share with the GPU layers. tests/programs/annotated has the scenes.

A program offers its rings to every agent in its network namespace, so these tests have one of their own.
"""

import collections
import contextlib
import json
import os
import shutil
import signal
import subprocess

import pytest
from support import agent, paths, perfetto
from support.cli import wait_until
from support.rig import SERIAL, WrappedCli
from support.timeline import Timeline

PROGRAM = str(paths.PROGRAMS / "annotated/annotated")
STATIC = f"{PROGRAM}-{os.uname().machine}"
SOURCES = paths.SOURCE / "tests/programs/annotated"
HEADER_FOLDER = paths.SOURCE / "device-agent/annotate"
BOTH = ["app.annotations", "gpu.timeline"]
SLICES = 3
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
STRICT = "-O2 -Werror -Wall -Wextra -pedantic -Wshadow -Wconversion -Wcast-qual -Wcast-align -Wundef".split()


@pytest.fixture(scope="module")
def inside():
    """The wrapper that runs a command in the namespace."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["unshare", "--net", "sh", "-c", "echo; exec cat"], **pipes) as holder:
        if not holder.stdout.readline():
            pytest.skip("this user cannot make a network namespace")
        yield ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]


@pytest.fixture
def cli(work, inside):
    return WrappedCli(work, inside)


def record(cli, *command, options=()):
    cli.run("record", "-C", "app.annotations", "-o", "a.plumb", "--force", *options, "--", *command)
    assert cli.info("a.plumb")["complete"]


def record_alone(cli, counters, *command):
    arguments = ["-o", "a.plumb", "-C", ",".join(counters), "-A", *command]
    subprocess.run([*cli.wrapper, paths.AGENT, *arguments], cwd=cli.folder, env=cli.env, check=True)


def count_slices(cli):
    counts = collections.Counter()
    for row in cli.report("a.plumb", "slices"):
        counts[row["name"]] += row["count"]
    return counts


def export(cli):
    """Returns the capture's slices as Perfetto would have them: {name: [(start, end or None)]}."""
    cli.run("export", "a.plumb", "-o", "a.pftrace")
    slices = collections.defaultdict(list)
    for name, start, duration in perfetto.Trace(cli.folder / "a.pftrace").slices:
        slices[name].append((start, None if duration is None else start + duration))
    return {name: sorted(spans) for name, spans in slices.items()}


def nests(inner, outer):
    return outer[0] <= inner[0] <= inner[1] <= outer[1]


def rows(stream):
    return sum(agent.Cursor(chunk.payload).varint() for chunk in stream.chunks if chunk.type == SLICES)


def launch(inside, *command, counters=("app.annotations",), **options):
    return agent.run(
        wrapper=inside, target=agent.PROGRAM, command=list(command), counters=list(counters), **options
    )


def attach(inside, process, **options):
    return agent.Agent(wrapper=inside, target=agent.PROCESS, pid=process.pid, counters=BOTH, **options)


def hear_both(stream):
    return stream.read_until(lambda: stream.tracks("app.annotations") and stream.tracks("gpu.workload"))


def stop(stream):
    stream.send("stop")
    assert stream.finish() == agent.STOPPED


@contextlib.contextmanager
def ticking(wrapper, program=PROGRAM):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*wrapper, program, "tick"], **pipes) as process:
        try:
            yield process
            process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 0


def await_rings(process, count):
    """Returns once the program has mapped that many."""

    def has_them():
        with open(f"/proc/{process.pid}/maps") as maps:
            return maps.read().count("memfd:plumbline") == count

    wait_until(has_them, f"{count} rings")


def check_tour(cli):
    counts = count_slices(cli)
    assert counts.pop("é" * 127) == counts.pop('<b>%s"&\n') == counts.pop("") == 1
    assert counts == {
        "whole": 1,
        "outer": 10,
        "inner": 10,
        "Frame": 9,
        "job": 1000,
        "never closed": 4,
        "in the child": 1,
    }


def test_ranges_counters_frames_threads_and_children(cli):
    record(cli, PROGRAM, "tour")

    check_tour(cli)
    info = cli.info("a.plumb")
    assert (info["target"]["exit_status"], info["warnings"]) == (0, [])
    labels = {track["id"]: track.get("label") for track in info["tracks"]}
    threads = sorted(label for name, label in labels.items() if name.startswith("app.annotations["))
    assert threads == [f"A worker with a long name {i}" for i in range(4)] + ["Director", "annotated"]
    assert labels["frame.interval[0]"] == "Main loop"

    counters = cli.counters("a.plumb", "--derive", "twice=2 * app.counter.bodies")
    assert (counters["twice"]["min"], counters["twice"]["max"]) == (20, 200)
    assert (counters["app.counter.shared"]["count"], counters["app.counter.odd"]["max"]) == (1000, 0.25)
    (of_child,) = (row for name, row in counters.items() if name.startswith("app.counter.bodies["))
    assert of_child["max"] == -1

    slices = export(cli)
    assert all(map(nests, slices["inner"], slices["outer"]))
    assert all(nests(span, *slices["whole"]) for span in slices["outer"] + slices["never closed"])
    assert all(end - start >= 1_000_000 for start, end in slices["inner"])
    assert [end for _, end in slices["Frame"][:-1]] == [start for start, _ in slices["Frame"][1:]]


def test_a_thousand_markers_from_the_first_millisecond_in_fifty_launches(inside):
    assert [rows(launch(inside, STATIC, "markers", program=agent.NATIVE)) for _ in range(50)] == [1000] * 50


def test_children_that_are_gone_before_the_agent_looks_are_heard(inside):
    script = f"kill -STOP $PPID; for i in 1 2 3; do sh -c '{STATIC} markers; true'; done; kill -CONT $PPID"

    assert rows(launch(inside, "sh", "-c", script)) == 3000


def test_a_crash_loses_nothing(cli):
    record_alone(cli, ["app.annotations"], PROGRAM, "crash")

    assert count_slices(cli) == {"marker": 1000, "doomed": 1}


def test_kept_plus_lost_is_exact(inside):
    stream = launch(inside, STATIC, "flood")

    losses = stream.records["loss"]
    kept = stream.values("app.counter.number")
    assert 1000 < len(kept) < 250_000 and kept[1:] == list(range(len(kept) - 1))
    assert len(kept) + sum(loss.points for loss in losses) == 250_001
    # Also the frame, and the range around it all, whose beginning and end may be two rows.
    assert rows(stream) + sum(loss.slices for loss in losses) in (750_002, 750_003)
    assert min(loss.start_ns for loss in losses) >= stream.points("app.counter.number")[-1][0]
    assert set(stream.warnings()) == {"annotations-lost"}


def test_ranges_nested_too_deep_are_lost_with_their_ends(cli):
    record(cli, PROGRAM, "deep")

    slices = export(cli)
    assert len(slices["level"]) == 256 and "annotations-lost" in cli.warnings("a.plumb")
    assert [nests(*slices["in the first"], level) for level in slices["level"]] == [True] + [False] * 255


def test_with_no_agent_nothing_happens(inside):
    result = subprocess.run([*inside, PROGRAM, "inert"], capture_output=True)

    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")


def test_a_program_that_reports_nothing(inside):
    assert not launch(inside, "true").warnings()
    assert set(launch(inside, "true", counters=BOTH).warnings()) == {"no-gpu-api"}


def test_frames_come_with_either_counter_and_the_rest_only_with_its_own(inside):
    for scene, counter in ("tour", "gpu.timeline"), ("layer", "app.annotations"):
        stream = launch(inside, PROGRAM, scene, counters=[counter])

        assert {track.name for track in stream.records["track"]} == {"frame.interval", "log.output"}
        assert rows(stream) == 9


def check_arguments(cli):
    events = json.loads(cli.run("export", "a.plumb", "--format", "json").stdout)["traceEvents"]
    arguments = {event["name"]: event.get("args") for event in events if event["ph"] in "XBb"}
    assert arguments["blur"] == {"kind": "dispatch", "bytes": -(2**40), "share": 0.5}
    assert arguments["Frame"] == {"source": "vulkan", "budget_ns": 16666667}


def test_a_layers_work_is_linked_to_its_calls(cli):
    record_alone(cli, ["gpu.timeline"], PROGRAM, "fork-layer")

    assert count_slices(cli) == {"blur": 10, "submit": 11, "Frame": 9, "in the child": 1}
    check_arguments(cli)
    export(cli)
    events = [
        packet.track_event for packet in perfetto.decode(cli.folder / "a.pftrace") if packet.track_event
    ]
    flows = collections.Counter(flow for event in events for flow in event["flow_ids"])
    assert list(flows.values()) == [2] * 11


def test_a_layers_text_of_any_length(cli):
    record_alone(cli, ["gpu.timeline"], PROGRAM, "texts")

    *short, long = ("".join(chr(48 + (n + i) % 75) for i in range(n)) for n in [*range(1, 41), 1999])
    expected = [(text, {"empty": "", text: text}) for text in short]
    expected.append((long[:1023], {"empty": "", "long": long[:1023]}))
    assert [(slice.name, slice.args) for slice in Timeline(cli).work] == expected


def test_a_layers_thread_does_not_keep_a_program_alive(inside):
    stream = launch(inside, STATIC, "leave", counters=BOTH, duration_ns=30 * 10**9)

    assert [(end.status, end.by_agent) for end in stream.records["exit"]] == [(0, 0)]
    # A call and its work, and as many from the flush.
    assert rows(stream) == 4


def test_a_layers_notes_warnings_and_losses(inside):
    stream = launch(inside, PROGRAM, "layer", counters=["gpu.timeline"])

    assert {note.key: note.value for note in stream.records["note"]} == {"opencl.source.1": "x" * 2**20}
    assert [warning.code for warning in stream.records["warning"]] == ["no-timestamps", "gpu-timeline-lost"]
    assert sum(loss.slices for loss in stream.records["loss"]) == 7


def test_at_a_stop_layers_flush_and_ranges_stay_open(cli):
    def is_ready():
        return (cli.folder / "a.plumb").exists() and count_slices(cli)["ready"]

    arguments = ["-o", "a.plumb", "-C", ",".join(BOTH), "-A", PROGRAM, "linger"]
    with subprocess.Popen([*cli.wrapper, paths.AGENT, *arguments], cwd=cli.folder, env=cli.env) as process:
        try:
            wait_until(is_ready, "the marker")
        finally:
            process.send_signal(signal.SIGINT)

    slices = export(cli)
    assert len(slices["flushed"]) == 1 and slices["open"][0][1] is None


def test_attaching_again_after_an_agent_stops_or_dies(inside):
    with ticking(inside) as process:
        assert process.stdout.readline() == "0\n"
        for is_killed in False, True, False:
            with attach(inside, process) as stream:
                hear_both(stream)
                assert "Ticker" in [owner.name for owner in stream.records["owner"]]
                if is_killed:
                    stream.process.kill()
                else:
                    stop(stream)
                assert not stream.warnings()
            await_rings(process, 0)
        wait_until(lambda: len(os.listdir(f"/proc/{process.pid}/task")) == 1, "the layer's thread to end")


def test_a_program_can_wait_for_its_capture(cli, inside):
    with subprocess.Popen([*inside, "env", "PLUMBLINE_WAIT=1", PROGRAM, "markers"]) as process:
        try:
            # It is no target of this one.
            launch(inside, "sleep", "0.2")
            cli.run("record", "-C", "app.annotations", "--pid", process.pid, "-o", "a.plumb")
        finally:
            process.kill()

    assert count_slices(cli) == {"marker": 1000}


def test_an_agent_that_never_answers_does_not_keep_a_waiting_program_from_its_own(inside):
    with whole_system(inside) as stopped:
        stopped.started().process.send_signal(signal.SIGSTOP)
        with subprocess.Popen([*inside, "env", "PLUMBLINE_WAIT=1", STATIC, "markers"]) as process:
            try:
                await_rings(process, 1)
                with attach(inside, process) as own:
                    assert process.wait(30) == 0
                    own.finish()
            finally:
                process.kill()
                stopped.process.send_signal(signal.SIGCONT)
        stop(stopped)

    assert rows(own) == 1000


def test_each_capture_hears_its_own_target(inside):
    with ticking(inside) as first, ticking(inside) as second:
        with attach(inside, first) as one, attach(inside, second) as other:
            for stream, process in (one, first), (other, second):
                stop(hear_both(stream))
                assert {owner.pid for owner in stream.records["owner"]} == {process.pid}


def test_a_second_capture_says_that_the_first_has_the_process_and_then_takes_over(inside):
    with ticking(inside) as process, attach(inside, process) as first:
        hear_both(first)
        with attach(inside, process) as second:
            second.read_until(second.warnings)
            stop(first)
            stop(hear_both(second))

    assert set(second.warnings()) == {"process-taken"}


def test_the_whole_system_leaves_a_target_to_its_own_capture(inside):
    with agent.Agent(wrapper=inside, target=agent.SYSTEM, counters=["app.annotations"]) as system:
        system.started()
        assert rows(launch(inside, STATIC, "markers")) == 1000
        subprocess.run([*inside, STATIC, "deep"], check=True)
        stop(system)

    assert rows(system) == 257


def whole_system(inside, counters=BOTH):
    return agent.Agent(wrapper=inside, target=agent.SYSTEM, counters=counters)


def test_the_whole_system_leaves_a_launched_program_to_its_agent_however_slow(inside):
    script = f"kill -STOP $PPID; {STATIC} markers; sleep 3; kill -CONT $PPID"
    with whole_system(inside) as system:
        system.started()
        assert rows(launch(inside, "sh", "-c", script)) == 1000
        stop(system)

    assert rows(system) == 0


def test_the_whole_system_does_not_release_a_program_that_waits(inside):
    with whole_system(inside) as system:
        system.started()
        with subprocess.Popen([*inside, "env", "PLUMBLINE_WAIT=1", STATIC, "markers"]) as process:
            try:
                system.read_until(lambda: system.warnings() or rows(system))
                own = agent.run(wrapper=inside, target=agent.PROCESS, pid=process.pid, counters=BOTH[:1])
            finally:
                process.kill()
        stop(system)

    assert (rows(own), rows(system)) == (1000, 0) and "process-held" in system.warnings()


def test_the_whole_system_gives_a_process_up_to_its_own_capture_and_then_has_it_back(inside):
    with ticking(inside) as process, whole_system(inside) as system:
        hear_both(system)
        with attach(inside, process) as own:
            stop(hear_both(own))
        system.read_until(lambda: len(system.tracks("gpu.workload")) > 1)
        stop(system)

    assert not own.warnings() and set(system.warnings()) == {"process-taken"}


def test_the_whole_system_warns_of_no_layer_only_if_it_records_nothing_else(cli):
    options = [
        "record",
        "-d",
        "local",
        "--system-wide",
        "--duration",
        "0.1",
        "-o",
        "a.plumb",
        "--force",
        "-C",
    ]

    cli.run(*options, "gpu.timeline")
    assert set(cli.warnings("a.plumb")) == {"no-gpu-api"}
    cli.run(*options, "gpu.timeline,cpu.usage")
    info = cli.info("a.plumb")
    assert not info["warnings"] and any("adds no GPU layer" in line for line in info["capture_log"])


def test_a_program_reports_to_root_but_not_to_another_user(inside, work):
    work.chmod(0o755)
    program, native = shutil.copy(STATIC, work), shutil.copy(agent.NATIVE, work)
    someone = ["setpriv", "--reuid=65533", "--regid=65533", "--clear-groups"]

    with agent.Agent(native, [*inside, *NOBODY], target=agent.SYSTEM, counters=BOTH) as stream:
        stream.started()
        subprocess.run([*inside, *someone, program, "inert"], check=True)
        subprocess.run([*inside, *NOBODY, program, "markers"], check=True)
        stop(stream)
    assert rows(stream) == 1000
    with ticking([*inside, *someone], program) as process, attach(inside, process) as stream:
        stop(hear_both(stream))


def test_a_ninth_capture_is_told_why_it_hears_nothing(inside):
    options = {"wrapper": inside, "program": agent.NATIVE, "counters": ["app.annotations"]}
    with contextlib.ExitStack() as stack:
        streams = [stack.enter_context(agent.Agent(**options)).started() for _ in range(9)]
        for stream in streams:
            stop(stream)

    assert [list(stream.warnings()) for stream in streams] == [[]] * 8 + [["channel-busy"]]


@pytest.mark.parametrize("arch, emulator", [("armv7", "qemu-arm"), ("aarch64", "qemu-aarch64")])
def test_a_program_of_another_architecture(cli, arch, emulator):
    if not shutil.which(emulator) or not os.path.exists(f"{PROGRAM}-{arch}"):
        pytest.skip(f"this needs qemu-user and a compiler for {arch}")
    command = f"{emulator} {PROGRAM}-{arch}"

    record_alone(cli, BOTH, "sh", "-c", f"{command} layer")
    assert count_slices(cli) == {"blur": 10, "submit": 10, "Frame": 9}
    check_arguments(cli)
    record(cli, "sh", "-c", f"{command} tour")
    check_tour(cli)


def build(work, compiler, *arguments):
    subprocess.run([compiler, *STRICT, f"-I{HEADER_FOLDER}", *arguments], cwd=work, check=True)


@pytest.mark.parametrize("cc, cxx", [("gcc", "g++"), ("clang", "clang++")])
def test_strict_c99_and_cxx11_in_a_program_and_its_libraries(cli, work, cc, cxx):
    library = ["-std=c99", "-shared", "-fPIC", "-fvisibility=hidden", SOURCES / "library.c"]
    build(work, cc, *library, "-DFUNCTION=linked", "-DENDS_RANGE", "-o", "linked.so")
    build(work, cc, *library, "-DFUNCTION=loaded", "-o", "loaded.so", "-Wl,-Bsymbolic")
    build(work, cxx, "-std=c++11", "-Wold-style-cast", SOURCES / "host.cpp", work / "linked.so", "-o", "host")

    record(cli, "./host", "./loaded.so")

    slices = export(cli)
    assert cli.info("a.plumb")["target"]["exit_status"] == 0 and len(slices["loaded"]) == 1
    assert slices["throws"][0][1] <= slices["caught"][0][0]
    assert nests(*slices["linked"], *slices["ended by the library"])
    assert slices["ended by the library"][0][1] <= slices["afterwards"][0][0]


def test_one_macro_compiles_it_all_out(work):
    build(work, "g++", "-DPLUMBLINE_DISABLE", "-O0", "-c", SOURCES / "host.cpp", "-o", "host.o")

    assert b"plumbline" not in (work / "host.o").read_bytes()


def test_a_program_on_a_phone(rig):
    rig.cli.run("record", "-d", SERIAL, "-C", "app.annotations", "-o", "a.plumb", rig.push(STATIC), "tour")

    check_tour(rig.cli)


def test_both_processes_of_a_debuggable_app(rig):
    def has_markers():
        return (rig.cli.folder / "a.plumb").exists() and count_slices(rig.cli)["marker"] >= 2000

    shutil.copy(STATIC, rig.root / "rig/android-app")
    options = ["--package", "com.acme.racer", "-C", "app.annotations", "-o", "a.plumb"]

    with rig.cli.start("record", *options) as process:
        try:
            wait_until(has_markers, "the markers")
        finally:
            process.send_signal(signal.SIGINT)

    assert process.returncode == 0 and count_slices(rig.cli) == {"marker": 2000}
