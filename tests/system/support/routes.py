"""The capture that is made over every route: a program is pushed, counted and sampled."""

import json

import pytest
from support import paths

WORKLOAD = paths.PROGRAMS / "workload"
RECORD = ["-C", "process.*,cpu.usage", "--rate", "100", "--sample-rate", "200", "--push", "--"]
WORK = ["--seconds", "0.5", "--pages", "5000", "--report", "-"]


def check(cli, capture, device):
    info, counters = cli.info(capture), cli.counters(capture)
    kernel = json.loads("".join(row["text"] for row in cli.report(capture, "log")))

    assert info["complete"] and info["device"]["id"] == device and info["target"]["exit_status"] == 0
    assert counters["process.page_faults"]["total"] == pytest.approx(kernel["page_faults"], rel=0.02)
    assert counters["process.cpu_time"]["total"] >= kernel["cpu_ns"] * 0.98
    assert info["samples"] > 20 and "work" in {row["function"] for row in cli.report(capture, "functions")}
