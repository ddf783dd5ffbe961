"""Emulated aarch64 machines under Debian's own kernel, whose settings tests may change.

A test module adds its work when it is imported, so that one boot serves all the modules that were collected.
"""

import pathlib
import shutil
import subprocess
import tempfile

import pytest
from support import agent, paths

KERNEL_ROOT = paths.DEPS / "guest-arm64"

# The agent ends when its input does, so each reads a FIFO that the shell keeps open.
PRELUDE = """
record() { # REQUEST AGENT USER
    mkfifo $1.fifo
    exec 3<>$1.fifo
    cat $1.request >&3
    su $3 -c "./plumbline-agent-$2 --pipe" <&3 >out/$1.plumb
}
record_around() { # REQUEST AGENT USER COMMAND...
    record $1 $2 $3 &
    # Until there is more than the file's header.
    until test -e out/$1.plumb && test $(stat -c %s out/$1.plumb) -gt 16; do sleep 0.1; done
    (shift 3; "$@")
    cat stop.request 1<>$1.fifo
    wait $!
}
mkdir -p /etc
printf 'root:x:0:0::/:/bin/sh\\nuser:x:1000:1000::/:/bin/sh\\n' >/etc/passwd
chmod -R a+rX .
# The sample rate cannot be set while the share of CPU time is 0.
settings="perf_event_paranoid perf_cpu_time_max_percent perf_event_max_sample_rate"
usual=$(cd /proc/sys/kernel && grep . $settings)
"""
RESET = "for setting in $usual; do echo ${setting#*:} >/proc/sys/kernel/${setting%:*}; done\n"


class Guest:
    def __init__(self, *qemu_options):
        self.qemu_options = qemu_options
        self.script = PRELUDE
        self.files = {paths.AGENTS / f"plumbline-agent-{arch}" for arch in ["aarch64", "armv7", "x86_64"]}
        self.renamed = {}
        self.requests = {"stop": agent.message("stop")}

    def add(self, script, files=(), requests=None, renamed=None):
        """The script runs as root, beside copies of the files, and stops at the first command that fails.

        requests maps a name, for `record`, to the fields of a request. The capture is out/NAME.plumb.
        renamed maps a name to one more file, which is copied under it.
        """
        self.script += f"(\n{script}\n)\n{RESET}"
        self.files.update(files)
        self.renamed.update(renamed or {})
        for name, fields in (requests or {}).items():
            assert name not in self.requests
            self.requests[name] = agent.message("request", **{"rate_hz": 100, **fields})

    def boot(self):
        """Yields the folder of what the scripts left in out/."""
        if not (
            KERNEL_ROOT.exists()
            and shutil.which("qemu-system-aarch64")
            and all(path.exists() for path in [*self.files, *self.renamed.values()])
        ):
            pytest.skip("needs QEMU, the cross compilers and a guest kernel, which build-aux/test installs")

        with tempfile.TemporaryDirectory(prefix="plumbline-test-") as name:
            folder = pathlib.Path(name)
            for path in self.files:
                shutil.copy(path, folder)
            for new_name, path in self.renamed.items():
                shutil.copy(path, folder / new_name)
            for case, request in self.requests.items():
                (folder / f"{case}.request").write_bytes(request)
            (folder / "script").write_text(self.script)
            boot = paths.SOURCE / "tests/guest/boot"
            subprocess.run([boot, KERNEL_ROOT, folder, *self.qemu_options], check=True)
            yield folder / "out"


# Two cores, whose PMU counts only cycles.
PLAIN = Guest()
# Its PMU counts instructions too, and each takes a nanosecond. QEMU counts those of all cores as one.
COUNTING = Guest("-smp", "1", "-icount", "shift=0,sleep=off")


@pytest.fixture(scope="session")
def plain_guest():
    yield from PLAIN.boot()


@pytest.fixture(scope="session")
def counting_guest():
    yield from COUNTING.boot()
