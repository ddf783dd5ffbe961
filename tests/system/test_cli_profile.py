"""The views of `report` that come from stack samples, on one real recording."""

import csv
import io
import shutil

import pytest
from support import paths
from support.cli import Cli

CAPTURE = "split.plumb"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    cli = Cli(tmp_path_factory.mktemp("profile"))
    split = [paths.PROGRAMS / "split", "--depth", "5", "--threads", "2", "--seconds", "0.3"]
    template = cli.folder / "odd.json"
    template.write_text('{"counters": ["cpu.samples", "thread.cpu_time", "no.such_counter"]}')
    cli.run("record", "-t", template, "-o", CAPTURE, "--", *split)
    return cli


def test_the_views_agree_with_each_other(recorded):
    samples = recorded.info(CAPTURE)["samples"]
    views = {
        view: recorded.report(CAPTURE, view) for view in ("functions", "call-paths", "bottom-up", "lines")
    }
    assert {view: sum(row["self"] for row in rows) for view, rows in views.items()} == dict.fromkeys(
        views, samples
    )

    functions = {row["function"]: row for row in views["functions"] if row["image"] == "split"}
    assert 0.9 * samples < functions["recurse"]["total"] <= samples
    assert any(
        ";recurse;recurse;" in row["path"] and row["path"].endswith(";sixty") for row in views["call-paths"]
    )
    assert any(row["path"].startswith("sixty;") for row in views["bottom-up"])
    assert views["lines"][0]["file"].endswith("split.c")

    callers = recorded.report(CAPTURE, "callers", "--function", "sixty")
    assert sum(row["total"] for row in callers) == functions["sixty"]["total"]
    assert "sixty" in [
        row["function"] for row in recorded.report(CAPTURE, "callees", "--function", callers[0]["function"])
    ]


def count(cli, *options):
    return sum(row["self"] for row in cli.report(CAPTURE, "functions", *options))


def test_ranges_and_threads_part_the_samples(recorded):
    info = recorded.info(CAPTURE)
    middle = f"{info['duration_ns'] / 2e9:.9f}"
    halves = [count(recorded, "--to", middle), count(recorded, "--from", middle)]
    assert min(halves) > 0 and sum(halves) == info["samples"]

    busiest = recorded.report(CAPTURE, "threads")[0]
    assert 0 < count(recorded, "--thread", busiest["tid"]) < info["samples"]


def test_scripts_get_the_contract_and_people_an_outline(recorded):
    text = recorded.run("report", CAPTURE, "--view", "functions", "--format", "csv").stdout
    assert (
        next(csv.reader(io.StringIO(text)))[:7]
        == "function image self total self_weight total_weight weight_unit".split()
    )

    rows = recorded.report(CAPTURE, "call-paths", "--min-percent", "20")
    lines = recorded.run("report", CAPTURE, "--view", "call-paths", "--min-percent", "20").stdout.splitlines()
    assert rows and min(row["total_percent"] for row in rows) >= 20
    column = lines[0].index("Call Path")
    assert [line[column:] for line in lines[1:]] == [
        " " * row["path"].count(";") + row["path"].split(";")[-1] for row in rows
    ]


@pytest.mark.parametrize(
    "options, status, said",
    [
        ("--view functions --thread nobody", 1, "The busiest that do: "),
        ("--view callers --function sixt", 1, "Did you mean “sixty”?"),
        ("--view callers --function zzz", 1, "--view functions lists"),
        ("--view counters --thread 1", 2, "does not take --thread"),
        ("--view functions --function main", 2, "does not take --function"),
        ("--view call-paths --min-percent nan", 2, "from 0 to 100"),
    ],
)
def test_a_wrong_choice_is_explained(recorded, options, status, said):
    assert said in recorded.run("report", CAPTURE, *options.split(), status=status).stderr


def test_a_profile_has_only_its_own_warnings(recorded):
    assert "counter-unknown" in recorded.run("report", CAPTURE).stderr
    said = recorded.run("report", CAPTURE, "--view", "functions", "--to", "0.000000001").stderr
    assert "No samples fell in this range" in said and "counter-unknown" not in said


def test_namesakes_are_listed_and_can_be_chosen(cli, work):
    shutil.copy(paths.PROGRAMS / "split", work / "long")
    shutil.copy(paths.PROGRAMS / "split", work / "short")
    both = "./long --seconds 0.2; ./short --seconds 0.1"
    cli.run("record", "-C", "cpu.samples", "-o", CAPTURE, "--", "sh", "-c", both)

    said = cli.run("report", CAPTURE, "--view", "callers", "--function", "sixty").stderr
    assert "2 functions are called “sixty”" in said and "  short!sixty\n" in said
    for image in ("long", "short"):
        assert cli.report(CAPTURE, "callers", "--function", f"{image}!sixty")[0]["image"] == image


def test_a_capture_without_samples_says_how_to_get_them(cli):
    cli.run("record", "-o", "plain.plumb", "--", "true")
    result = cli.run("report", "plain.plumb", "--view", "callers", "--format", "json")
    assert result.stdout.strip() == "[]" and "-t cpu" in result.stderr
