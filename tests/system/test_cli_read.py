"""The commands that read: help, templates, info and report."""

import csv
import html.parser
import io
import json
import shutil
import subprocess

import pytest
from support import paths

EXAMPLE = paths.SOURCE / "tests/captures/format-1.plumb"
NASTY_LINE = '=1+1, "<b>"\x1b[2J'


@pytest.mark.parametrize(
    "args, says",
    [
        ([], "Usage"),
        (["recrod"], "Did you mean “record”?"),
        (["info"], "Name the capture file"),
        (["info", "a", "b"], "“b” is one argument too many"),
        (["info", "--yaml", "a"], "--yaml"),
        (["report", EXAMPLE, "--view", "flames"], "counters, threads"),
        (["report", EXAMPLE, "--format", "xml"], "csv"),
        (["report", EXAMPLE, "--from", "1,5"], "such as 2.5"),
        (["report", EXAMPLE, "--from", "-1e-10"], "such as 2.5"),
        (["report", EXAMPLE, "--from", "nan"], "such as 2.5"),
        (["report", EXAMPLE, "--from", "2", "--to", "1"], "later than"),
    ],
)
def test_bad_usage_is_explained(cli, args, says):
    result = cli.run(*args, status=2)
    assert says in result.stderr
    assert result.stdout == ""


def test_every_command_has_help(cli):
    names = [line.split()[0] for line in cli.run("--help").stdout.split("\n\n")[1].splitlines()]
    assert {"devices", "apps", "counters", "templates", "record", "collect", "info", "report"} <= set(names)
    for name in names:
        assert f"plumbline-cli {name} [OPTION…]" in cli.run(name, "--help", env={"LC_ALL": "C"}).stdout


@pytest.mark.parametrize(
    "content, says",
    [
        (None, "no such file"),
        (b"", "empty"),
        (b"notes\n", "not a Plumbline capture"),
        (b"\x89PLU", "cut off"),
    ],
)
def test_what_is_not_a_capture_is_refused(cli, work, content, says):
    if content is not None:
        (work / "notes.txt").write_bytes(content)
    stderr = cli.run("info", "notes.txt", status=1).stderr
    assert "notes.txt" in stderr and says in stderr


def test_info_has_the_contracts_fields(cli):
    info = cli.info(EXAMPLE)
    assert (info["format_version"], info["complete"], info["duration_ns"]) == (1, True, 500_000_000)
    assert (info["samples"], info["lost_samples"]) == (2, 12)
    assert {"id": None, "name": "Example Board", "arch": "aarch64"}.items() <= info["device"].items()
    target = {"package": "com.example.racer", "activity": None, "command": [], "exit_status": None}
    assert target.items() <= info["target"].items()
    tracks = {(track["id"], track["kind"], track["count"]) for track in info["tracks"]}
    assert {("cpu.usage[3]", "counter", 50), ("work", "slices", 4), ("log.logcat", "log", 2)} <= tracks
    assert "Loader" in [track.get("label") for track in info["tracks"]]
    assert info["warnings"][0] == {"code": "perf-denied", "message": "Denied.", "fix": "Allow it."}


def test_ranges_are_prorated_and_add_up(cli):
    before = cli.counters(EXAMPLE, "--to", "0.125")["process.page_faults"]
    after = cli.counters(EXAMPLE, "--from", "0.125")["process.page_faults"]
    assert (before["total"], after["total"]) == (87.5, 262.5)
    assert before["count"] + after["count"] == 50
    assert cli.counters(EXAMPLE)["cpu.usage"]["total"] is None
    assert "before --from" in cli.run("report", EXAMPLE, "--from", "9").stderr


@pytest.mark.parametrize("seconds", [".125", "+0.125", " 0.125", "125E-3", "0x1p-3", "0.1249999999996"])
def test_seconds_may_be_spelt_as_strtod_takes_them(cli, seconds):
    assert cli.counters(EXAMPLE, "--to", seconds)["process.page_faults"]["total"] == 87.5


@pytest.mark.parametrize(
    "view, columns",
    [
        ("counters", "id,unit,count,min,mean,max,total,scaled_from_percent"),
        ("threads", "tid,pid,name,cpu_ns,running_ns,waiting_ns,sleeping_ns"),
    ],
)
def test_csv_and_json_agree(cli, view, columns):
    text = cli.run("report", EXAMPLE, "--view", view, "--format", "csv").stdout
    rows = cli.report(EXAMPLE, view)
    assert text.splitlines()[0] == columns and rows
    spelt = [{key: "" if value is None else str(value) for key, value in row.items()} for row in rows]
    assert list(csv.DictReader(io.StringIO(text))) == spelt


def test_machine_output_is_the_same_in_every_locale(cli, work):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", work / "de_DE"], check=True)
    german = {"LOCPATH": str(work), "LC_ALL": "de_DE"}
    assert "49,5" in cli.run("report", EXAMPLE, env=german).stdout
    for args in (["--format", "csv", "--to", "0.25"], ["--format", "json", "--view", "threads"]):
        outputs = {cli.run("report", EXAMPLE, *args, env=env).stdout for env in (german, {"LC_ALL": "C"}, {})}
        assert len(outputs) == 1


def test_device_text_stays_text(cli, work):
    shutil.copy(EXAMPLE, work / "<i>.plumb")

    def log(form):
        return cli.run("report", "<i>.plumb", "--view", "log", "--format", form).stdout

    assert json.loads(log("json"))[0]["text"] == NASTY_LINE
    assert next(csv.DictReader(io.StringIO(log("csv"))))["text"] == "'" + NASTY_LINE
    assert "\x1b" not in log("text") and "\\x1b[2J" in log("text")

    tags = set()
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    parser.feed(log("html"))
    assert "td" in tags and not tags & {"b", "i"}


def test_a_result_that_cannot_be_written_is_a_failure(cli):
    wrapper = ["sh", "-c", '"$@" >/dev/full', "sh"]
    assert "No space left" in cli.run("info", EXAMPLE, "--json", wrapper=wrapper, status=1).stderr


def test_templates_include_the_users_and_name_broken_ones(cli, work):
    folder = work / "config/plumbline/templates"
    folder.mkdir(parents=True)
    (folder / "mine.json").write_text('{"title": "Mine", "counters": ["cpu.usage", "gpu.*"]}')
    (folder / "broken.json").write_text("{")

    result = cli.run("templates", "-d", "local", "--json")
    templates = {template["name"]: template for template in json.loads(result.stdout)}
    assert {"default", "cpu"} <= templates.keys() and "broken" not in templates
    assert (templates["mine"]["title"], templates["mine"]["available_counters"]) == ("Mine", ["cpu.usage"])
    assert "broken.json" in result.stderr
