"""The layers and the analyzer's helper as files, since nothing here can load those for bionic."""

import re
import subprocess

import pytest
from support import paths

LAYERS = paths.SOURCE / "device-agent/layers"
MACHINES = {"aarch64": "AArch64", "armv7": "ARM", "x86_64": "Advanced Micro Devices X86-64"}
NEEDED = {"bionic": ["libc.so", "libdl.so"], "glibc": ["libc.so.6", "libdl.so.2", "libpthread.so.0"]}
# What the loaders look up by name. Android's has no manifest to learn the rest from.
EXPORTS = {
    "libVkLayer_plumbline.so": {
        "vkGetInstanceProcAddr",
        "vkGetDeviceProcAddr",
        *(f"vkEnumerate{a}{b}Properties" for a in ("Instance", "Device") for b in ("Layer", "Extension")),
    },
    "libplumbline-opencl.so": {"clGetLayerInfo", "clInitLayer", "clEnqueueNDRangeKernel"},
    "plumbline-analyzer": set(),
}

# The same text must come of the subset as of glibc's own headers.
FACTS = """sizeof(off_t) sizeof(time_t) sizeof(ssize_t) sizeof(socklen_t) sizeof(pthread_t)
sizeof(pthread_key_t) sizeof(pthread_once_t) sizeof(Dl_info) sizeof(struct~timespec)
sizeof(struct~msghdr) sizeof(struct~cmsghdr)
sizeof(struct~ucred) sizeof(struct~sockaddr_un) offsetof(struct~msghdr,msg_flags) CMSG_SPACE(4) CMSG_LEN(4)
SOCK_SEQPACKET SOCK_CLOEXEC SOCK_NONBLOCK MSG_DONTWAIT MSG_NOSIGNAL MSG_CMSG_CLOEXEC MSG_PEEK SCM_RIGHTS
CLOCK_MONOTONIC CLOCK_MONOTONIC_RAW CLOCK_MONOTONIC_COARSE CLOCK_BOOTTIME RTLD_NOW RTLD_NOLOAD RTLD_GLOBAL"""
TRIPLETS = {"aarch64": "aarch64-linux-gnu", "armv7": "arm-linux-gnueabihf", "x86_64": "x86_64-linux-gnu"}


def build(work, arch, source, *flags):
    (work / "a.c").write_text(f'#include "layers/libc/libc.h"\n{source}\n')
    triplet = TRIPLETS[arch]
    command = [LAYERS / "shared-cc", triplet, f"{triplet}-gcc", "glibc", "library", "a.so", "a.so", "a.d"]
    return subprocess.run([*command, *flags, "a.c"], cwd=work, capture_output=True, text=True)


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("arch", MACHINES)
@pytest.mark.parametrize("libc", NEEDED)
def test_a_build_asks_only_what_its_loader_gives(libc, arch, name):
    path = paths.AGENTS / f"layers/{libc}-{arch}-{name}"
    text = subprocess.check_output(["readelf", "-Whld", "--dyn-syms", path], text=True, env={"LC_ALL": "C"})
    symbols = re.findall(r"(?m)^ +\d+: \S+ +\S+ \S+ +(?:GLOBAL|WEAK) +\S+ +(\S+) (\S+)", text)
    imports = {symbol for section, symbol in symbols if section == "UND"}
    exports = {symbol for section, symbol in symbols if section != "UND"}

    assert re.search(f"Machine: +{MACHINES[arch]}\n", text) and re.search("Type: +DYN", text)
    assert re.findall(r"\(NEEDED\).*\[(.*)\]", text) == NEEDED[libc]
    assert set(re.findall(r"(?m)^ +LOAD .* (\S+)$", text)) == {"0x4000"}
    assert not re.search(r"TEXTREL|\(VERNEED\)|\(VERSYM\)|RPATH|RUNPATH|^ +TLS | RWE ", text, re.M)
    assert imports and imports <= set(re.findall(r"(\w+) \(", (LAYERS / "libc/libc.h").read_text()))
    assert exports >= EXPORTS[name] and all(re.match("vk|cl|dl(sym|close)$", symbol) for symbol in exports)
    if arch == "armv7":
        assert ("soft-float ABI" if libc == "bionic" else "hard-float ABI") in text
    if not name.endswith(".so"):
        linker = "/system/bin/linker" + "64" * (arch != "armv7") + "]" if libc == "bionic" else "/ld-linux"
        assert linker in text
    else:
        assert f"soname: [{name}]" in text and "NODELETE" in text


def test_a_symbol_outside_the_subset_is_a_link_error(work):
    result = build(
        work, "x86_64", "int system (const char *); PLB_EXPORT int f (void) { return system (0); }"
    )

    assert result.returncode != 0 and "undefined reference to `system'" in result.stderr


@pytest.mark.parametrize("arch", MACHINES)
def test_the_subset_agrees_with_glibc(work, arch):
    facts = [fact.replace("~", " ") for fact in FACTS.split()]
    (work / "real.c").write_text(
        '#include "layers/libc/libc.h"\nvoid f (void) {'
        + "".join(f'__asm__ ("fact %c0" :: "i" ({fact}));' for fact in [*facts, "sizeof (pthread_mutex_t)"])
        + "}"
    )
    compile = [f"{TRIPLETS[arch]}-gcc", "-D_GNU_SOURCE", f"-I{LAYERS.parent}", "-S", "-o-", work / "real.c"]
    *values, mutex = re.findall(r"fact (\d+)", subprocess.check_output(compile, text=True))
    claims = [f"{fact} == {value}" for fact, value in zip(facts, values, strict=True)]
    claims.append(f"sizeof (pthread_mutex_t) >= {mutex}")

    result = build(work, arch, "".join(f'static_assert ({claim}, "{claim}");' for claim in claims))

    assert result.returncode == 0, result.stderr
