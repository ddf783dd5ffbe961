"""`record` on this computer: options, files, signals and what it prints."""

import fnmatch
import os
import pathlib
import signal

import pytest
from support.cli import wait_until

EVERYWHERE = {
    "process.cpu_time",
    "process.page_faults",
    "process.context_switches",
    "process.rss",
    "cpu.usage",
    "memory.available",
}


def counters_in(cli, capture):
    return {name.split("[")[0] for name in cli.counters(capture)}


def files_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(
    "args, says",
    [
        ([], "Say what to record"),
        (["--pid", "1", "true"], "only one target"),
        (["--pid", "x"], "--pid takes a whole number"),
        (["--rate", "0", "true"], "from 1 to 10000"),
        (["--rate", "10001", "true"], "from 1 to 10000"),
        (["--duration", "0", "true"], "more than 0"),
        (["--duration", "5s", "true"], "number of seconds"),
        (["--activity", ".Main", "true"], "go with --package"),
        (["--env", "A", "true"], "NAME=VALUE"),
        (["-C", ",", "true"], "counter ids"),
        (["-o", "-", "true"], "cannot go to stdout"),
        (["--sample-rate", "10001", "true"], "from 0 to 10000"),
        (["--call-stacks", "lbr", "true"], "fp, dwarf or none"),
        (["-C", "cpu.useage", "true"], "Did you mean “cpu.usage”?"),
        (["-t", "cpus", "true"], "default, cpu"),
        (["-t", "gone.json", "true"], "gone.json"),
        (["--", ""], "name is empty"),
    ],
)
def test_bad_usage_leaves_nothing_behind(cli, work, args, says):
    assert says in cli.run("record", *args, status=2).stderr
    assert files_in(work) == []


def test_the_default_template_has_the_counters_every_device_has(cli):
    cli.run("collect", "-o", "a.plumb", "--sample-rate", "0", "sleep", "0.3")
    assert EVERYWHERE <= counters_in(cli, "a.plumb")
    assert [row["name"] for row in cli.report("a.plumb", "threads")] == ["sleep"]


def test_built_in_templates_name_only_counters_that_exist(cli):
    ids = [counter["id"] for counter in cli.json("counters", "-d", "local")]
    # Only Android offers these; test_system_trace.py records them.
    ids += "atrace.app atrace.gfx atrace.view frame.timeline gpu.counters gpu.stages power.rails".split()
    for template in cli.json("templates"):
        known = ids + [definition["id"] for definition in template.get("derived", [])]
        if "gpu" in template:
            known += [counter["id"] for counter in cli.json("counters", "--gpu", template["name"])]
        assert all(fnmatch.filter(known, pattern) for pattern in template["counters"]), template


def test_counters_alone_replace_the_default_and_add_to_a_template(cli, work):
    cli.run("record", "-o", "a.plumb", "-C", "process.r*,cpu.usage[0]", "sleep", "0.2")
    assert counters_in(cli, "a.plumb") == {"process.rss", "cpu.usage"}
    assert "thread.cpu_time" in cli.run("report", "a.plumb", "--view", "threads").stderr

    (work / "mine.json").write_text('{"counters": ["memory.available", "gpu.heat"], "rate_hz": 7}')
    cli.run("record", "-o", "b.plumb", "--config", "mine.json", "-C", "process.rss", "sleep", "0.2")
    assert counters_in(cli, "b.plumb") == {"memory.available", "process.rss"}
    assert "gpu.heat" in cli.warnings("b.plumb")["counter-unknown"]["message"]
    assert any("at 7 Hz" in line for line in cli.info("b.plumb")["capture_log"])


def test_target_counters_without_a_target_are_explained(cli):
    system = ["record", "-d", "local", "--system-wide", "--duration", "0.3"]
    cli.run(*system, "-o", "a.plumb", "-C", "process.rss,cpu.usage")
    assert "process.rss" in cli.warnings("a.plumb")["counter-needs-target"]["message"]
    assert cli.info("a.plumb")["duration_ns"] >= 300_000_000
    assert "Choose an application" in cli.run(*system, "-C", "process.rss", status=1).stderr


def test_the_program_gets_its_words_and_its_output_and_status_are_kept(cli, work):
    (work / "sub").mkdir()
    command = ["sh", "-c", 'echo "$0|$1|$A|${PWD##*/}"; echo oops >&2; exit 7', "--force", "é $(x)"]
    result = cli.run(
        "record", "-o", "a.plumb", "--cwd", "sub", "--env", "A=b c", *command, env={"LC_ALL": "C"}
    )
    assert result.stdout == "--force|é $(x)|b c|sub\n"
    assert "oops\n" in result.stderr and "status 7" in result.stderr

    info = cli.info("a.plumb")
    assert info["complete"] and info["device"]["id"] == "local"
    assert (info["target"]["command"], info["target"]["exit_status"]) == (command, 7)
    lines = {row["tag"]: row["text"] for row in cli.report("a.plumb", "log")}
    assert lines == {"stdout": "--force|é $(x)|b c|sub", "stderr": "oops"}


def test_a_crash_is_a_complete_capture(cli):
    result = cli.run("record", "-o", "a.plumb", "sh", "-c", "ulimit -c 0; kill -SEGV $$")
    target = cli.info("a.plumb")["target"]
    assert (target["exit_status"], target["crashed"]) == (128 + signal.SIGSEGV, True)
    assert "crashed" in result.stderr


def test_a_capture_is_replaced_only_with_force_and_only_by_a_recording(cli, work):
    (work / "a.plumb").write_text("precious")
    assert "--force" in cli.run("record", "-o", "a.plumb", "touch", "ran", status=1).stderr
    assert (
        "no-such-program" in cli.run("record", "--force", "-o", "a.plumb", "no-such-program", status=1).stderr
    )
    assert (work / "a.plumb").read_text() == "precious"
    assert files_in(work) == ["a.plumb"]

    (work / "link.plumb").symlink_to("a.plumb")
    cli.run("record", "--force", "-o", "link.plumb", "true")
    assert cli.info("a.plumb")["complete"] and (work / "link.plumb").is_symlink()
    assert files_in(work) == ["a.plumb", "link.plumb"]


def test_a_folder_gets_a_new_file_each_time(cli, work):
    (work / "out").mkdir()
    named = [cli.run("record", "-o", "out", "true").stderr.split()[-1] for _ in range(2)]
    assert sorted(named) == sorted(str(path) for path in (work / "out").iterdir())
    assert len(set(named)) == 2 and all(cli.info(path)["complete"] for path in named)


@pytest.mark.parametrize("path", ["missing/a.plumb", "missing/", "/proc/a.plumb"])
def test_a_path_that_cannot_be_written_fails_before_the_launch(cli, work, path):
    assert "Could not write" in cli.run("record", "-o", path, "touch", "ran", status=1).stderr
    assert files_in(work) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_values_come_live_and_a_signal_stops_cleanly(cli, number):
    script = "echo $$ >pid; echo chatter; exec sleep 600"
    with cli.start("record", "--live", "-o", "a.plumb", "-C", "process.rss", "sh", "-c", script) as process:
        assert process.stdout.readline().split()[2] == "process.rss"
        wait_until(lambda: cli.report("a.plumb", "log"), "the program's output")
        assert "capture-in-progress" in cli.warnings("a.plumb")
        assert "being recorded" in cli.run("record", "--force", "-o", "a.plumb", "true", status=1).stderr

        process.send_signal(number)
        stdout, stderr = process.communicate(timeout=60)
    assert process.returncode == 0, stderr
    assert "chatter" in stderr and "chatter" not in stdout
    assert cli.info("a.plumb")["complete"]
    assert not pathlib.Path("/proc", (cli.folder / "pid").read_text().strip()).exists()


def test_live_values_that_nobody_reads_stop_the_recording(cli):
    with cli.start("record", "--live", "-o", "a.plumb", "sleep", "600") as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.wait(timeout=60) == 0
    assert cli.info("a.plumb")["complete"]


def test_a_reader_that_has_paused_does_not_keep_a_signal_from_stopping(cli):
    with cli.start("record", "-o", "a.plumb", "sh", "-c", "seq 20000; exec sleep 600") as process:
        assert "Recording" in next(line for line in process.stderr if "a.plumb" in line)
        wait_until(lambda: "pipe" in pathlib.Path(f"/proc/{process.pid}/wchan").read_text(), "a full pipe")
        process.terminate()
        wait_until(lambda: cli.info("a.plumb")["complete"], "the recording to stop")
        process.communicate(timeout=60)
    assert process.returncode == 0


def test_closed_streams_do_not_damage_the_capture(cli):
    wrapper = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"]
    cli.run("record", "-o", "a.plumb", "sh", "-c", "echo hello; sleep 0.3", wrapper=wrapper)
    assert cli.info("a.plumb")["complete"]


def test_reading_never_writes(cli, work):
    cli.run("record", "-o", "a.plumb", "sleep", "0.2")
    os.truncate(work / "a.plumb", (work / "a.plumb").stat().st_size - 5)
    before = (work / "a.plumb").read_bytes()
    assert "capture-incomplete" in cli.run("report", "a.plumb").stderr
    assert (work / "a.plumb").read_bytes() == before
