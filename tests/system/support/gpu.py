"""Stand-ins for the Mali (kbase) and Adreno (KGSL) drivers, which answer at the ioctl and mmap boundary.

Behind real adbd:

    gpu = Gpu(work, mali(G710, core_groups=[0x50005]))
    with Rig(work, *gpu.rig_options) as rig:
        rig.cli.run("record", "-d", SERIAL, "-C", "mali.*", "--duration", "1", "-o", "a.plumb")
        reader = gpu.reader()
    assert rig.cli.counters("a.plumb")["mali.gpu_active"]["total"] == reader.totals[FRONT_END, 4]

Or on this machine, for the CLI, the app or an agent. The wrapper execs, in a mount namespace of its own:

    gpu = Gpu(work, adreno(A740, switch=0), sys_class={"kgsl/kgsl-3d0/gpuclk": "680000000"})
    cli.run("counters", "-d", "local", wrapper=gpu.wrapper)

Each rig or wrapped command has drivers of its own, and they add to one ledger: use one at a time.

Every 10 µs, each instance of a counter goes up by 1 + index + 131 * block + 7 * instance, where an Adreno's
group is the block and its countable the index. tests/rig/gpu/ has the drivers' rules.
"""

import collections
import contextlib
import csv
import dataclasses
import decimal
import os
import pathlib
import signal
import tempfile

import pytest
from support import paths
from support.cli import Cli, wait_until
from support.rig import SERIAL, Rig

DRIVERS = paths.BUILD / "tests/rig/gpu/gpu-drivers"
WITH_GPU = paths.SOURCE / "tests/rig/gpu/with-gpu"
STEP_NS = 10_000

FRONT_END, TILER, MEMORY, SHADER_CORE, FIRMWARE, STREAM_GROUP, NEURAL = range(7)
JM, CSF = 11, 1
#: A sample's marks.
STRETCHED, FAILED, PROTECTED, EMPTY, LAST = 1, 2, 4, 8, 16

G52 = {"gpu_id": 0x74021000, "version": (JM, 13), "core_groups": [0x3], "l2_slices": 1}
G78 = {"gpu_id": 0x92020010, "version": (JM, 31), "core_groups": [0x3F77]}
G710 = {"gpu_id": 0xA8620004, "version": (CSF, 20), "core_groups": [0x1110055]}
G720 = {"gpu_id": 0xC8700010, "version": (CSF, 24), "block_values": 128, "firmware": 1, "stream_groups": 8}
G2 = {**G720, "gpu_id": 0x0F080000_F0000010, "version": (CSF, 38), "core_groups": [0xF0F], "neural": 4}

CP, PC, HLSQ, TSE, UCHE, TP, SP, RB, LRZ = 0x00, 0x02, 0x04, 0x06, 0x08, 0x09, 0x0A, 0x0B, 0x19
A6XX_SLOTS = {
    **dict(enumerate([14, 4, 8, 8, 6, 6, 4, 4, 12, 12, 24, 8, 0, 4, 3])),
    **dict(enumerate([2, 5, 4, 4, 1], 0x17)),
}
A7XX_SLOTS = {**A6XX_SLOTS, **dict(enumerate([4, 7, 8, 8, 6, 6, 12, 2, 4, 4, 4, 6], 0x2B))}

A630 = {"chip_id": 0x06030001, "model": "", "slots": A6XX_SLOTS, "switch": None}
A660 = {"chip_id": 0x06060001, "model": "Adreno660v2", "slots": A6XX_SLOTS}
A740 = {"chip_id": 0x43050A01, "model": "Adreno740v2", "slots": A7XX_SLOTS}


@dataclasses.dataclass
class Mali:
    gpu_id: int
    #: The interface's, which decides the handshake, the readers that there are, and their defects.
    version: tuple
    core_groups: tuple = (0xFF,)
    l2_slices: int = 4
    bus_bits: int = 256
    max_khz: int = 850_000
    block_values: int = 64
    #: Instances of those blocks.
    firmware: int = 0
    stream_groups: int = 0
    neural: int = 0
    counter_set: int = 0
    #: Bytes, in eights, by which kinstr_prfcnt's items are longer than today's.
    item_padding: int = 0
    #: vinstr answers ENOMEM to more.
    max_buffers: int = 32
    #: Bits of the core mask.
    cores_off: tuple = ()
    #: For kinstr_prfcnt: the numbers of the samples that fail, and of those spent in protected mode.
    failed: tuple = ()
    protected: tuple = ()
    #: The reader hangs up once this many samples have been returned.
    gone_after: int = None

    node = "mali0"
    sys_class = {}

    def settings(self):
        instances = [1, 1, self.l2_slices, 0, self.firmware, self.stream_groups, self.neural]
        return {**vars(self), "instances": instances}


@dataclasses.dataclass
class Adreno:
    chip_id: int
    #: Empty for a kernel without that property.
    model: str
    slots: dict
    #: What the file `perfcounter` says at first; None for a kernel without it.
    switch: int = 1
    #: The (group, countable) pairs that others have reserved.
    held: tuple = ()
    #: The numbers of the reads at which the counters begin again from zero.
    reset: tuple = ()

    node = "kgsl-3d0"

    @property
    def sys_class(self):
        return {} if self.switch is None else {"kgsl/kgsl-3d0/perfcounter": self.switch}

    def settings(self):
        slots = [self.slots.get(group, 0) for group in range(max(self.slots) + 1)]
        return {**vars(self), "model": list(self.model.encode()), "slots": slots}


def mali(product, **changes):
    return Mali(**{**product, **changes})


def adreno(product, **changes):
    return Adreno(**{**product, **changes})


#: Its start and end are on CLOCK_MONOTONIC_RAW.
Sample = collections.namedtuple("Sample", "start_ns end_ns monotonic_end_ns marks")


class File:
    """What the ledger says of one open file: "kbase", "kinstr", "vinstr" or "kgsl"."""

    def __init__(self, kind, bits):
        self.kind, self.bits = kind, int(bits)
        self.is_open, self.period_ns, self.unfetched = True, None, 0
        #: (word, result), where an error is a negative errno.
        self.ioctls = []
        #: Those that were fetched, and their sum over all instances for each enabled (block, index).
        self.samples, self.totals = [], {}
        #: For each (group, countable), the values that were read.
        self.reads = collections.defaultdict(list)

    def add(self, what, *numbers):
        if what == "ioctl":
            self.ioctls.append(numbers)
        elif what == "sample":
            self.samples.append(Sample(*numbers))
        elif what == "total":
            self.totals[numbers[:2]] = numbers[2]
        elif what == "read":
            self.reads[numbers[:2]].append(numbers[2])
        elif what == "period":
            (self.period_ns,) = numbers
        elif what == "unfetched":
            (self.unfetched,) = numbers
        self.is_open &= what != "close"


def parse_ledger(text):
    files, latest = [], {}
    for line in text.split("\n")[:-1]:
        number, what, *rest = line.split()
        if what == "open":
            latest[number] = File(*rest)
            files.append(latest[number])
        else:
            latest[number].add(what, *map(int, rest))
    return files


def flatten(value):
    if isinstance(value, int):
        return [int(value)]
    return [number for item in value or () for number in flatten(item)]


class Gpu:
    """A folder that describes a Mali, an Adreno or both.

    rates: {(block, index): counts a second in each instance}, before any shift
    idle: the counters without such a rate stay at zero
    game: each counter swings about its rate, by up to 41%, with frames at 60 Hz and with the scene
    refuse: {ioctl word: errno}, or {ioctl word: (errno, how many calls succeed first)}
    denied: the device's file has no permissions, which stops the rig's shell user but not root
    sys_class: {path under /sys/class: contents}; those files are in self.sys_class, and anyone may write them
    """

    def __init__(self, work, *devices, rates=None, idle=False, game=False, refuse=None, **files):
        if not DRIVERS.exists() or os.geteuid() != 0:
            pytest.skip("the stand-in GPU drivers need x86-64 and root")
        self.folder = pathlib.Path(tempfile.mkdtemp(prefix="gpu-", dir=work))
        self.sys_class = self.folder / "class"
        self.rig_options = ["--gpu", str(self.folder)]
        self.wrapper = [str(WITH_GPU), str(DRIVERS), str(self.folder)]

        settings = {"idle": idle, "game": game}
        settings["rates"] = [(counter, round(rate)) for counter, rate in (rates or {}).items()]
        settings["refuse"] = [(word, (flatten(how) + [0])[:2]) for word, how in (refuse or {}).items()]
        for device in devices:
            settings.update(device.settings())
        lines = [[key.replace("_", "-"), *map(str, flatten(value))] for key, value in settings.items()]
        (self.folder / "settings").write_text("".join(" ".join(line) + "\n" for line in lines))
        self._make_files(devices, **files)

    def _make_files(self, devices, denied=False, sys_class=None):
        contents = {path: text for device in devices for path, text in device.sys_class.items()}
        contents.update(sys_class or {})
        # This machine's own classes stay. They are links, but for a few files that must not even be read.
        for link in pathlib.Path("/sys/class").glob("*/*") if contents else []:
            if link.is_symlink():
                (self.sys_class / link.parent.name).mkdir(parents=True, exist_ok=True)
                (self.sys_class / link.parent.name / link.name).symlink_to(link.readlink())
        for path, text in contents.items():
            self._write(self.sys_class / path, f"{text}\n", 0o666)
        for device in devices:
            self._write(self.folder / "dev" / device.node, "", 0 if denied else 0o666)
        for folder, _, _ in os.walk(self.folder):
            os.chmod(folder, 0o755)

    @staticmethod
    def _write(path, text, mode):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(mode)

    def read(self, name):
        return (self.folder / name).read_text() if (self.folder / name).exists() else ""

    def files_so_far(self):
        assert not self.read("complaints"), self.read("complaints")
        return parse_ledger(self.read("ledger"))

    def files(self):
        """Returns each file that was used, once all are closed. In a rig, ask before the rig ends."""
        wait_until(lambda: not any(file.is_open for file in self.files_so_far()), "the GPU's files to close")
        return self.files_so_far()

    def reader(self, *kinds):
        """Returns the file that the last capture's values came from."""
        used = [file for file in self.files() if file.samples or file.reads]
        return [file for file in used if not kinds or file.kind in kinds][-1]


class Capture:
    """What plumbline-cli says of a capture."""

    def __init__(self, folder, name="gpu.plumb"):
        self.cli, self.name = Cli(folder), name
        self.counters, self.warnings = self.cli.counters(name), self.cli.warnings(name)

    def totals(self, ids):
        return {id: (self.counters[id]["total"], self.counters[id]["count"]) for id in ids}

    def points(self, id):
        """Returns the exported counts of a counter that accumulates, with None for a gap."""
        text = self.cli.run("export", self.name, "--format", "csv").stdout
        rows = list(csv.DictReader(text.splitlines()))
        cells = [(decimal.Decimal(row["time"]), row[id]) for row in rows if row[id] or row is rows[-1]]
        counts = [
            None if rate == "NaN" else round(decimal.Decimal(rate) * (end - start))
            for (start, rate), (end, _) in zip(cells, cells[1:])
        ]
        known = [i for i, count in enumerate(counts) if count is not None]
        return counts[slice(known[0], known[-1] + 1)]


@contextlib.contextmanager
def recording(rig, *args):
    """Records the whole system in gpu.plumb until the block ends, and gives the process. It must end well."""
    with rig.cli.start("record", "-d", SERIAL, "--system-wide", "-o", "gpu.plumb", *args) as process:
        try:
            yield process
            process.send_signal(signal.SIGINT)
            complaint = process.communicate(timeout=60)[1]
            assert process.returncode == 0, complaint
        finally:
            process.kill()


def record(work, gpu, *args, until=lambda files: count_taken(files) >= 40):
    """Returns a capture through real adbd, which lasts until the ledger's files meet a condition."""
    with Rig(work, *gpu.rig_options) as rig:
        if until is None:
            rig.cli.run(
                "record", "-d", SERIAL, "--system-wide", "--duration", "0.2", "-o", "gpu.plumb", *args
            )
        else:
            with recording(rig, *args) as process:
                wait_until(lambda: process.poll() is not None or until(gpu.files_so_far()), "the GPU's data")
        gpu.files()
    return Capture(work)


def count_taken(files):
    """Returns the most samples or reads that any file has had."""
    return max((len(taken) for file in files for taken in [file.samples, *file.reads.values()]), default=0)


def list_counters(work, gpu):
    """Returns what `counters --json` says through real adbd, by id."""
    with Rig(work, *gpu.rig_options) as rig:
        return {counter["id"]: counter for counter in rig.cli.json("counters", "-d", SERIAL)}
