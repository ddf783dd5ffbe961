"""The stand-in GPU drivers keep those of the real drivers' rules that the agent has no cause to break.

Each test runs one of the clients in this file, in a process of its own under the drivers.
"""

import ctypes
import errno
import fcntl
import mmap
import os
import select
import struct
import subprocess
import sys

from support import gpu as gpus
from support.gpu import Gpu, adreno, mali

JM_VERSION, CSF_VERSION, SET_FLAGS, PROPERTIES = 0xC0048000, 0xC0048034, 0x40048001, 0x40108003
SETUP, COMMAND, GET_SAMPLE, PUT_SAMPLE = 0xC0108039, 0x4010BF00, 0x8010BF01, 0x4010BF10
START, STOP, SAMPLE, DISCARD = 1, 2, 3, 5
VINSTR_SETUP, DUMP, GET_BUFFER, PUT_BUFFER = 0x40148008, 0x4004BE10, 0x8010BE20, 0x4010BE21
GET, PUT, READ = 0xC0140938, 0x40100939, 0xC018093B


def call(fd, word, layout, *values):
    """Returns the result or a negative errno, and then the argument's fields."""
    argument = bytearray(struct.pack("<" + layout, *values))
    try:
        result = fcntl.ioctl(fd, word, argument)
    except OSError as error:
        result = -error.errno
    return result, *struct.unpack("<" + layout, argument)


def is_readable(fd):
    return bool(select.select([fd], [], [], 0)[0])


def shake_hands():
    device = os.open("/dev/mali0", os.O_RDONLY)
    assert call(device, CSF_VERSION, "2H", 0, 0)[0] == -errno.EPERM
    assert call(device, SET_FLAGS, "I", 2)[0] == -errno.EPERM
    assert call(device, JM_VERSION, "2H", 11, 20) == (0, 11, 20)
    assert call(device, JM_VERSION, "2H", 0, 0)[0] == -errno.EPERM
    assert call(device, PROPERTIES, "Q2I", 0, 0, 0)[0] == -errno.EPERM
    assert call(device, SET_FLAGS, "I", 1)[0] == -errno.EINVAL
    assert call(device, SET_FLAGS, "I", 2)[0] == 0
    assert call(device, PROPERTIES, "Q2I", 0, 0, 0)[0] > 0
    assert call(device, SETUP, "2IQ", 0, 0, 0)[0] == -errno.ENOTTY
    return device


def use_vinstr():
    device = shake_hands()
    assert call(device, VINSTR_SETUP, "5I", 3, 0, 2, 0, 0)[0] == -errno.EINVAL
    reader = call(device, VINSTR_SETUP, "5I", 2, 0, 2, 0, 0)[0]
    assert call(reader, GET_BUFFER, "Q2I", 0, 0, 0)[0] == -errno.EAGAIN
    assert call(reader, PUT_BUFFER, "Q2I", 0, 0, 0)[0] == -errno.EPERM
    assert [call(reader, DUMP, "I", 0)[0] for _ in range(3)] == [0, 0, -errno.EBUSY]
    assert [call(reader, GET_BUFFER, "Q2I", 0, 0, 0)[0] for _ in range(2)] == [0, -errno.EBUSY]
    assert call(reader, PUT_BUFFER, "Q2I", 0, 0, 1)[0] == -errno.EINVAL
    # After the front end, the tiler and one slice: a core, a hole and a core.
    ring = mmap.mmap(reader, 4096, mmap.MAP_PRIVATE, mmap.PROT_READ)
    core, hole = (struct.unpack_from("<64I", ring, 256 * block) for block in (3, 4))
    assert core[2] == 2 and not any(core[8:]) and all(hole)


def set_up(device, *items):
    requests = ctypes.create_string_buffer(b"".join(struct.pack("<4Q", *item) for item in items))
    return call(device, SETUP, "2IQ", len(items), 32, ctypes.addressof(requests))[0]


def use_kinstr():
    device = os.open("/dev/mali0", os.O_RDONLY)
    manual, front_end, end = (0x1000, 0, 0, 0), (0x1001, gpus.FRONT_END, 0x10, 0), (0, 0, 0, 0)
    neural, second_set, no_period = (
        (0x1001, gpus.NEURAL, 0x10, 0),
        (0x1001, 0x100, 0x10, 0),
        (0x1000, 1, 0, 0),
    )
    for items in [(manual, front_end), (manual, end), (front_end, end), (no_period, front_end, end)]:
        assert set_up(device, *items) == -errno.EINVAL
    assert set_up(device, manual, neural, end) == set_up(device, manual, second_set, end) == -errno.EINVAL
    os.close(set_up(device, (0x1000, 1, 1, 0), front_end, end))
    reader = set_up(device, manual, front_end, end)

    def order(code):
        return call(reader, COMMAND, "2Q", code, 0)[0]

    assert (order(SAMPLE), order(STOP), order(START)) == (-errno.EINVAL, -errno.EINVAL, 0)
    assert not is_readable(reader) and call(reader, GET_SAMPLE, "2Q", 0, 0)[0] == -errno.EINVAL
    assert order(SAMPLE) == 0 and is_readable(reader)
    assert call(reader, GET_SAMPLE, "2Q", 9, 9) == (0, 0, 0) and not is_readable(reader)
    assert call(reader, GET_SAMPLE, "2Q", 0, 0)[0] == -errno.EBUSY
    assert [call(reader, PUT_SAMPLE, "2Q", sequence, 0)[0] for sequence in (1, 0)] == [-errno.EINVAL, 0]
    # The last slot is kept for the stop.
    assert [order(SAMPLE) for _ in range(32)] == [0] * 31 + [-errno.EBUSY]
    assert (order(STOP), order(START), order(DISCARD)) == (0, -errno.EBUSY, 0) and not is_readable(reader)


def use_kgsl():
    ours, theirs = (os.open("/dev/kgsl-3d0", os.O_RDONLY) for _ in range(2))

    def get(fd, group, countable):
        return call(fd, GET, "5I", group, countable, 0, 0, 0)[0]

    def read(countable, count=1):
        entries = ctypes.create_string_buffer(struct.pack("<2IQ", gpus.TSE, countable, 7) * count)
        result = call(ours, READ, "3Q", ctypes.addressof(entries), count, 0)[0]
        return result or struct.unpack_from("<Q", entries, 8)[0]

    assert [get(theirs, gpus.TSE, countable) for countable in range(5)] == [0] * 4 + [-errno.EBUSY]
    assert (get(ours, gpus.TSE, 1), get(ours, 0x37, 0)) == (0, -errno.EINVAL)
    assert call(ours, PUT, "4I", gpus.TSE, 2, 0, 0)[0] == -errno.ENODEV
    assert read(1) == -errno.EPERM
    with open("/sys/class/kgsl/kgsl-3d0/perfcounter", "w") as switch:
        switch.write("1")
    os.close(theirs)
    assert get(ours, gpus.TSE, 4) == 0
    assert (read(2), read(1, count=101)) == (0, -errno.EINVAL) and read(1, count=100) > 7


def run(client, gpu):
    subprocess.run([*gpu.wrapper, sys.executable, __file__, client.__name__], check=True, timeout=60)
    return gpu.files()


def test_the_handshake_and_vinstr(work):
    run(use_vinstr, Gpu(work, mali(gpus.G78, core_groups=[0b101], l2_slices=1)))


def test_kinstr_prfcnt(work):
    _, too_fast, manual = run(use_kinstr, Gpu(work, mali(gpus.G720)))
    assert too_fast.period_ns == 100_000 and list(manual.totals) == [(gpus.FRONT_END, 4)]


def test_kgsl(work):
    run(use_kgsl, Gpu(work, adreno(gpus.A660, switch=0)))


if __name__ == "__main__":
    globals()[sys.argv[1]]()
