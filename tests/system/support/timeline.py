"""Reads what the GPU layers recorded."""

import collections
import json
import types


class Timeline:
    """A capture's slices, in order of time: `work` on the queues, `calls` on the threads, and `frames`."""

    def __init__(self, cli, name="a.plumb"):
        text = cli.run("export", name, "--format", "json").stdout
        events = json.loads(text)["traceEvents"]
        tracks = [event["plb"] for event in events if event["name"] == "plumbline_track"]
        slices = [self._read(event, tracks) for event in events if self._is_slice(event)]
        slices.sort(key=lambda slice: slice.start)
        self.work = [slice for slice in slices if slice.track["id"] == "gpu.workload"]
        self.calls = [slice for slice in slices if slice.track["id"] == "gpu.calls"]
        self.frames = [slice for slice in slices if slice.track["id"] == "frame.interval"]
        self.output = [event["name"] for event in events if event.get("cat") == "log"]
        self.info = cli.info(name)
        self.warnings = {warning["code"] for warning in self.info["warnings"]}

    @staticmethod
    def _is_slice(event):
        return event["ph"] in "XIb" and "track" in event.get("plb", {})

    @staticmethod
    def _read(event, tracks):
        own, start = event["plb"], round(event["ts"] * 1000)
        end = start + round(event.get("dur", own.get("dur", 0)) * 1000)
        more = {"args": event["args"], "flows": own.get("flows", []), "track": tracks[own["track"] - 1]}
        return types.SimpleNamespace(name=event["name"], start=start, end=end, **more)

    def count(self):
        return collections.Counter(slice.name for slice in self.work)

    def named(self, name):
        return [slice for slice in self.work + self.calls if slice.name == name]
