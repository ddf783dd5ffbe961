"""Stack samples from a real kernel: what they show, whom they follow, and what is said to be missing."""

import collections
import contextlib
import os
import pathlib
import re
import shutil
import signal
import subprocess

import pytest
from support import agent, guest, paths, stacks
from support.cli import wait_until

SPLIT = paths.PROGRAMS / "split"
SHARES = {"sixty": 60, "thirty": 30, "ten": 10}
REQUEST = {"counters": ["cpu.samples"], "sample_rate_hz": 1000}
INTERPRETED = "for i in range(60): sorted({str(k * i): k % 7 for k in range(30000)}.items())"
# Threads are born until SIGUSR1, after enough others to make attaching slow. Then the youngest work.
RESTLESS = """
import hashlib, signal, threading
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
def work(gate):
    gate.wait()
    hashlib.pbkdf2_hmac("sha256", b"", b"", 30000)
def spawn():
    gate = threading.Event()
    thread = threading.Thread(target=work, args=[gate], daemon=True)
    thread.start()
    return gate, thread
threads = [spawn() for _ in range(600)]
print(flush=True)
while not signal.sigtimedwait([signal.SIGUSR1], 0.0002 if len(threads) < 2000 else 1):
    threads.append(spawn())
for gate, thread in threads[-30:]:
    gate.set()
    thread.join()
"""


@contextlib.contextmanager
def running(*command, executable=None):
    """Yields a process that has printed a line."""
    with subprocess.Popen(command, executable=executable, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            yield process
        finally:
            process.kill()


def owners_of(said):
    return {owner.id: owner for owner in said.records["owner"]}


def find_mapping(said, sample):
    """Returns the mapping of a sample's innermost frame outside the kernel, or None."""
    address = next((frame for frame in sample.stack if frame < 2**63), 0)
    process = owners_of(said)[sample.owner].parent
    found = [m for m in said.records["mapping"] if m.owner == process and m.start_ns <= sample.time_ns]
    return next((m for m in reversed(found) if 0 <= address - m.address < m.length), None)


def images_of(said, name):
    owners = owners_of(said)
    mappings = [find_mapping(said, sample) for sample in said.samples if owners[sample.owner].name == name]
    return collections.Counter((mapping.path, mapping.build_id or "") for mapping in mappings if mapping)


def build_id_of(path):
    return re.search(r"Build ID: (\w+)", subprocess.check_output(["readelf", "-n", path], text=True))[1]


def test_known_split_in_threads_and_a_child_with_recursion(cli):
    command = [SPLIT, "--seconds", "0.5", "--threads", "2", "--child", "--depth", "5"]
    cli.run("record", "--sample-rate", "4000", "-o", "split.plumb", "--", *command)

    rows = {row["function"]: row for row in cli.report("split.plumb", "functions")}
    total = sum(row["self_weight"] for row in rows.values())
    assert {name: 100 * rows[name]["self_weight"] / total for name in SHARES} == pytest.approx(SHARES, abs=3)
    assert rows["recurse"]["total"] == pytest.approx(rows["work"]["total"], rel=0.01)
    whole = r"^[^[]*;run_worker;(recurse;){5}work;"
    assert stacks.count(stacks.own_samples(cli, "split.plumb"), whole) >= 0.99 * rows["work"]["total"]

    # A thread's samples and its CPU time have one owner.
    threads = cli.report("split.plumb", "threads")
    assert sorted(row["name"] for row in threads) == ["split", "split-0", "split-1", "split-child"]
    for name in ["split-0", "split-1", "split-child"]:
        own = cli.report("split.plumb", "functions", "--thread", name)
        assert sum(row["self"] for row in own) == pytest.approx(2000, rel=0.15)

    on_timer = rows["work"]["weight_unit"] == "ns"
    assert ("sampling-on-timer" in cli.warnings("split.plumb")) == on_timer
    assert cli.counters("split.plumb")["cpu.samples.taken"]["total"] == cli.info("split.plumb")["samples"]


@pytest.mark.skipif(not shutil.which("perf"), reason="needs perf")
def test_an_interpreter_agrees_with_perf_report(cli, work):
    """Both sample the same run, each with its own event."""
    perf = ["perf", "record", "-q", "-N", "--no-bpf-event", "-F", "4999", "-o", "perf.data"]
    command = [*perf, "/usr/bin/python3", "-c", INTERPRETED]
    cli.run("record", "-C", "cpu.samples", "--sample-rate", "6007", "-o", "python.plumb", "--", *command)

    report = ["perf", "report", "-i", work / "perf.data", "--stdio", "-q", "-t", "\t"]
    theirs, ours = collections.Counter(), collections.Counter()
    for line in subprocess.check_output([*report, "-F", "period,dso,sym"], text=True).split("\n"):
        if line:
            weight, image, function = (field.strip() for field in line.split("\t"))
            image = "[kernel]" if function.startswith("[k]") else image
            theirs.update({(image, function[4:]): int(weight), image: int(weight), "all": int(weight)})
    for row in cli.report("python.plumb", "functions", "--thread", "python3"):
        weight = row["self_weight"]
        ours.update({(row["image"], row["function"]): weight, row["image"]: weight, "all": weight})

    # Code without a name, perf lists by address.
    keys = [key for key, _ in theirs.most_common() if not key[1].startswith("0x")][:15]
    assert any(key[1] == "_PyEval_EvalFrameDefault" for key in keys), keys
    for key in keys:
        share = 100 * theirs[key] / theirs["all"]
        assert 100 * ours[key] / ours["all"] == pytest.approx(share, abs=3), key
        assert ours[key] > 0 or share < 0.5, key


@pytest.mark.parametrize("target", [agent.PROCESS, agent.PACKAGE, agent.SYSTEM])
def test_what_already_runs_is_sampled_and_its_deleted_program_known(work, target):
    package = f"org.example.sampled{os.getpid()}"
    program = shutil.copy(SPLIT, work)
    with running(
        package, "--wait", "--seconds", "0.2", "--threads", "2", "--child", executable=program
    ) as split:
        os.unlink(program)
        with agent.Agent(target=target, pid=split.pid, package=package, **REQUEST) as said:
            said.started()
            split.send_signal(signal.SIGUSR1)
            split.wait()
            if target == agent.SYSTEM:
                said.send("stop")
            said.finish()

    for name in ["split-0", "split-1", "split-child"]:
        assert images_of(said, name)[program, build_id_of(SPLIT)] == pytest.approx(200, rel=0.25)


def test_threads_born_while_attaching_are_sampled_once():
    with running("/usr/bin/python3", "-c", RESTLESS) as process:
        with agent.Agent(target=agent.PROCESS, pid=process.pid, **REQUEST) as said:
            said.started()
            process.send_signal(signal.SIGUSR1)
            said.finish()

    # With two timers on a thread and core, every other gap would be half a period or less.
    times = collections.defaultdict(list)
    for sample in said.samples:
        times[sample.owner, sample.core].append(sample.time_ns)
    gaps = [later - earlier for own in times.values() for earlier, later in zip(own, own[1:])]
    assert len({owner for owner, _ in times}) >= 30
    if said.samples[0].event == "cpu-clock":
        assert sum(gap <= 500_000 for gap in gaps) <= len(gaps) / 20


def test_program_replaced_between_two_runs_has_each_its_own_build_id(work):
    other = paths.PROGRAMS / "split-nofp"
    script = f"for from in {SPLIT} {other}; do cp $from {work}/a; {work}/a --seconds 0.3; done"
    said = agent.run(
        target=agent.PROGRAM, command=["sh", "-c", script], call_stacks=agent.NO_STACKS, **REQUEST
    )

    images = images_of(said, "a")
    assert all(images[f"{work}/a", build_id_of(program)] > 200 for program in (SPLIT, other)), images
    assert {len(sample.stack) for sample in said.samples} == {1}


@pytest.mark.parametrize("until_the_end", [False, True])
def test_kept_and_lost_samples_add_up_when_the_agent_stands_still(until_the_end):
    """The kernel tells of a loss only with its next record, and at the end there is none."""
    with running(SPLIT, "--wait", "--seconds", "0.8") as split:
        request = {**REQUEST, "call_stacks": agent.DWARF}
        with agent.Agent(target=agent.PROCESS, pid=split.pid, **request) as said:
            said.started().process.send_signal(signal.SIGSTOP)
            split.send_signal(signal.SIGUSR1)
            if until_the_end:
                split.wait()
            else:
                schedstat = pathlib.Path(f"/proc/{split.pid}/schedstat")
                wait_until(lambda: int(schedstat.read_text().split()[0]) > 4e8, "half of the work")
            said.process.send_signal(signal.SIGCONT)
            said.finish()

    (track,) = said.tracks("cpu.samples")
    lost = sum(loss.samples for loss in said.records["loss"] if loss.track == track.id)
    assert lost > 0 and len(said.samples) + lost == pytest.approx(800, rel=0.15)
    start, end = said.records["start"][0].time_ns, said.records["end"][0].time_ns
    assert all(start <= loss.start_ns < loss.end_ns <= end for loss in said.records["loss"])


@pytest.mark.parametrize(
    "command, code",
    [([SPLIT, "--depth", "2000"], "stacks-too-deep"), ([f"{SPLIT}-nofp"], "no-frame-pointers")],
)
def test_cut_off_stacks_are_marked_and_explained(command, code):
    said = agent.run(target=agent.PROGRAM, command=[*command, "--seconds", "0.2"], **REQUEST)

    assert "dwarf" in said.warnings()[code].fix
    assert sum(sample.stack[-1] == agent.CUT_OFF for sample in said.samples) >= 0.9 * len(said.samples) > 0


def test_denied_sampling_is_explained_and_the_rest_recorded():
    request = {**REQUEST, "counters": ["cpu.samples", "process.cpu_time"]}
    said = agent.run(
        wrapper=[paths.PROGRAMS / "deny-perf"], target=agent.PROGRAM, command=["true"], **request
    )

    assert "perf_event_paranoid" in said.warnings()["sampling-denied"].fix
    assert said.tracks("process.cpu_time") and not said.tracks("cpu.samples")


def test_no_glob_samples_without_a_rate():
    assert not agent.run(target=agent.PROGRAM, command=["true"], counters=["*"]).tracks("cpu.samples")


# What takes other kernel settings runs in the guest.
BRIEF = {"target": agent.PROGRAM, "command": ["./split-aarch64", "--seconds", "0.2"], **REQUEST}
guest.PLAIN.add(
    """
    echo 2 >/proc/sys/kernel/perf_event_paranoid
    (ulimit -l 0; record sampled-as-user aarch64 user)
    record sampled-system-denied aarch64 user
    limit=$(cat /proc/sys/kernel/perf_event_max_sample_rate)
    throttle() { echo 250 >/proc/sys/kernel/perf_event_max_sample_rate; ./split-aarch64 --seconds 0.1; }
    record_around sampled-throttled aarch64 root throttle
    echo 250 >/proc/sys/kernel/perf_event_max_sample_rate
    record sampled-slowly aarch64 root
    echo $limit >/proc/sys/kernel/perf_event_max_sample_rate
    replug() {
        for on in 0 1; do echo $on >/sys/devices/system/cpu/cpu1/online; done
        sleep 0.7
        taskset 2 ./split-aarch64 --seconds 0.1
    }
    record_around sampled-replugged aarch64 root replug
    """,
    files=[paths.PROGRAMS / "split-aarch64"],
    requests={
        "sampled-as-user": {**BRIEF, "call_stacks": agent.DWARF},
        "sampled-system-denied": {**REQUEST, "duration_ns": 1},
        "sampled-replugged": {**REQUEST, "sample_rate_hz": 250},
        "sampled-throttled": REQUEST,
        "sampled-slowly": {**BRIEF, "sample_rate_hz": 10000},
    },
)


def read(path):
    with open(path, "rb") as stream:
        return agent.Stream().read_all(stream)


def test_an_ordinary_user_samples_its_own_code_on_cycles(plain_guest):
    said = read(plain_guest / "sampled-as-user.plumb")

    assert "kernel-not-sampled" in said.warnings() and "sampling-on-timer" not in said.warnings()
    assert {(sample.event, len(sample.stack)) for sample in said.samples} == {("cycles", 2)}
    assert (
        "whole system"
        in read(plain_guest / "sampled-system-denied.plumb").warnings()["sampling-denied"].message
    )


def test_the_kernels_limit_on_the_rate_is_told(plain_guest):
    said = read(plain_guest / "sampled-slowly.plumb")

    assert "250 Hz rather than 10000 Hz" in said.warnings()["sample-rate-lowered"].message
    assert "sampling-throttled" in read(plain_guest / "sampled-throttled.plumb").warnings()
    assert said.samples and said.tracks("cpu.samples")[0].period == 4_000_000
    # A new cycle counter fires at once, while the registers are still those from before the exec.
    assert all(find_mapping(said, sample) for sample in said.samples if min(sample.stack) < 2**63)


def test_a_core_that_comes_back_online_is_sampled_again(plain_guest):
    said = read(plain_guest / "sampled-replugged.plumb")

    owners = owners_of(said)
    # Until taskset has moved it, the process may run on the other core.
    cores = [sample.core for sample in said.samples if owners[sample.owner].name == "split-aarch64"]
    assert cores.count(1) > cores.count(0), cores
