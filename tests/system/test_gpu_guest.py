"""The aarch64 and armv7 agents read the stand-in GPUs, through a real adbd in an emulated machine."""

import os
import pathlib
import shutil
import subprocess
import tempfile

import pytest
import test_adreno
import test_mali
from support import gpu as gpus
from support import guest, paths
from support.cli import wait_until
from support.gpu import Capture, Gpu, adreno, mali
from support.rig import Rig

ADBD = paths.DEPS / "adbd-arm64"
DRIVERS = gpus.DRIVERS.with_name("gpu-drivers-aarch64")
AGENTS = {64: paths.AGENTS / "plumbline-agent-aarch64", 32: paths.AGENTS / "plumbline-agent-armv7"}
# Each has an Adreno too.
PRODUCTS = {"kinstr": gpus.G2, "vinstr": gpus.G78}
DEVICES = {f"{reader}-{bits}": product for reader, product in PRODUCTS.items() for bits in AGENTS}
FIRST_PORT = 5600


class GuestGpu(Gpu):
    def __init__(self, rig, folder, number, name):
        # Beyond 32 bits in each sample, where the reader allows it.
        rates = {(gpus.TILER, 6): 10**13} if name.startswith("kinstr") else {}
        super().__init__(folder, mali(DEVICES[name]), adreno(gpus.A740, switch=None), rates=rates)
        self.folder.rename(folder / name)
        self.rig, self.name, self.port = rig, name, FIRST_PORT + number
        self.serial = f"127.0.0.1:{self.port}"

    def shell(self, command):
        return self.rig.adb("-s", self.serial, "shell", command).stdout

    def read(self, name):
        return self.shell(f"cat /work/gpus/{self.name}/{name}")

    def record(self, *args):
        options = ["-d", self.serial, "--system-wide", "--duration", "1", "--force", "-o", "gpu.plumb"]
        self.rig.cli.run("record", *options, *args)
        return Capture(self.rig.cli.folder)


def pack(folder):
    left_out = shutil.ignore_patterns("share", "gconv")
    shutil.copytree(ADBD, folder / "adbd", symlinks=True, ignore=left_out)
    for name in ["virtio_mmio", "virtio_console"]:
        shutil.copy(next(guest.KERNEL_ROOT.glob(f"lib/modules/*/kernel/drivers/*/{name}.ko")), folder)
    for path in [DRIVERS, gpus.WITH_GPU, *AGENTS.values()]:
        shutil.copy(path, folder)
    shutil.copy(paths.SOURCE / "tests/guest/adbd-script", folder / "script")
    (folder / "gpus").mkdir()


def serial_port(name, backend):
    return ["-chardev", f"{backend},id={name}", "-device", f"virtserialport,chardev={name},name={name}"]


@pytest.fixture(scope="module")
def devices():
    """QEMU runs inside the rig's namespaces, so only the rig's adb server reaches its ports."""
    needed = [ADBD, DRIVERS, guest.KERNEL_ROOT, *AGENTS.values()]
    if not (shutil.which("qemu-system-aarch64") and all(path.exists() for path in needed)):
        pytest.skip("needs QEMU, the cross compilers, a guest kernel and adbd, which build-aux/test installs")

    with tempfile.TemporaryDirectory(prefix="plumbline-test-") as name, Rig(
        pathlib.Path(name), "--linux"
    ) as rig:
        folder, state = pathlib.Path(name, "guest"), pathlib.Path(name, "state")
        pack(folder)
        devices = {name: GuestGpu(rig, folder / "gpus", number, name) for number, name in enumerate(DEVICES)}
        options = ["-device", "virtio-serial-device", *serial_port("state", f"file,path={state}")]
        for gpu in devices.values():
            options += serial_port(gpu.name, f"socket,host=127.0.0.1,port={gpu.port},server=on,wait=off")

        boot = [*rig.full_wrapper, paths.SOURCE / "tests/guest/boot", guest.KERNEL_ROOT, folder, *options]
        machine = subprocess.Popen(boot, stdin=subprocess.DEVNULL, env={**os.environ, "TMPDIR": name})
        wait_until(
            lambda: machine.poll() is not None or state.exists() and state.read_text(), "the guest", 300
        )
        assert machine.returncode is None
        for gpu in devices.values():
            rig.adb("connect", gpu.serial)
            rig.adb("-s", gpu.serial, "wait-for-device")
        yield devices
    # It ends with the rig.
    machine.wait(60)


@pytest.mark.parametrize("name", DEVICES)
def test_planted_values_come_out_exactly(devices, name):
    gpu, (kind, bits) = devices[name], name.split("-")
    capture = gpu.record("-C", ",".join(["mali.*", *test_adreno.A7XX_PLACES]), "--rate", "20")

    reader, kgsl = gpu.reader("kinstr", "vinstr"), gpu.reader("kgsl")
    assert (reader.kind, reader.bits, kgsl.bits) == (kind, int(bits), int(bits))
    test_mali.assert_totals(capture, reader, test_mali.G2_PLACES if kind == "kinstr" else test_mali.JM_PLACES)
    test_adreno.assert_totals(capture, kgsl, test_adreno.A7XX_PLACES)


@pytest.mark.parametrize("name", ["kinstr-32", "vinstr-64"])
def test_samples_are_put_on_the_captures_clock(devices, name):
    gpu = devices[name]
    program = f"/work/{AGENTS[int(name.split('-')[1])].name}"
    reader = test_mali.check_clock(gpu.rig, gpu, gpu.serial, program)
    assert all(sample.monotonic_end_ns - sample.end_ns > 20e6 for sample in reader.samples)
