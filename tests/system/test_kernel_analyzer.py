"""analyze-kernel on PoCL, and on a stand-in driver for the ways in which real ones fail."""

import json
import os
import shutil
import subprocess

import pytest
from support import kernels, paths, peers
from support.cli import wait_until
from support.kernels import BROKEN, OPTIONS, SOURCE, substitute
from support.rig import SERIAL, Rig, state

PROGRAMS = paths.PROGRAMS / "kernels"
FICKLE = PROGRAMS / "fickle-driver.so"
LAYERS = paths.AGENTS / "layers"
GPU = "Fickle <b>GPU</b> 100%"


@pytest.fixture(scope="module")
def pocl(tmp_path_factory):
    return {"POCL_CACHE_DIR": str(tmp_path_factory.mktemp("pocl"))}


@pytest.fixture(autouse=True)
def local_by_default(cli):
    cli.env["ANDROID_SERIAL"] = "local"


@pytest.fixture
def scratch(cli, work):
    """The folder for temporary files, in which the analyzer must leave none. No process may stay either."""
    folder = work / "scratch"
    folder.mkdir()
    cli.env["TMPDIR"] = str(folder)
    yield folder
    wait_until(
        lambda: not kernels.analyzers(folder) and not any(folder.glob("plumbline-analyzer-*")),
        "the analyzer to clear up",
    )


def analyze(cli, source, *args, **options):
    (cli.folder / "a.cl").write_bytes(source if isinstance(source, bytes) else source.encode())
    return cli.json("analyze-kernel", "a.cl", *args, **options)


def failure(cli, source, *args, **options):
    report = analyze(cli, source, *args, status=1, **options)
    assert not report["ok"] and report["kernels"] == [] and isinstance(report["build_log"], str)
    return report["error"]


def test_the_figures_are_the_drivers_own(cli, pocl, scratch):
    report = analyze(cli, SOURCE, "--options", OPTIONS, env=pocl)
    own = json.loads(subprocess.check_output(kernels.QUERY, env={**os.environ, **pocl}))

    assert report["ok"] and report["opencl_device"]["name"] == own["device"]
    assert report["binary_size"] == own["binary_size"] > 0
    found = {kernel["name"]: kernel for kernel in report["kernels"]}
    assert {name: {key: found[name][key] for key in own["kernels"][name]} for name in found} == own["kernels"]
    assert found["blur"]["local_memory"] == 48 * 4
    assert [found[name]["required_work_group_size"] for name in ("blur", "paint")] == [None, [8, 4, 1]]
    arguments = found["blur"]["arguments"] + found["paint"]["arguments"]
    assert [(a["name"], a["type"], a["address_space"], a["access"]) for a in arguments] == [
        ("in", "float*", "global", "none"),
        ("out", "float*", "global", "none"),
        ("spare", "int*", "local", "none"),
        ("n", "uint", "private", "none"),
        ("picture", "image2d_t", "global", "write_only"),
        ("colors", "float4*", "constant", "none"),
    ]

    text = cli.run("analyze-kernel", "a.cl", "--options", OPTIONS, env=pocl).stdout
    assert "Compiled 2 kernels" in text and "192 B" in text and "8×4×1" in text
    assert "global const float* restrict in, global float* out, local int* spare, uint n" in text


def test_errors_have_their_places(cli, pocl):
    windows = b"\xff\xfe" + BROKEN.replace("\n", "\r\n").encode("utf-16-le")
    report = analyze(cli, windows, status=1, env=pocl)

    assert report["error"]["code"] == "build-failed" and "with 2 errors" in report["error"]["message"]
    assert "undeclared identifier 'nothing'" in report["build_log"]
    places = {(d["severity"], d["file"], d["line"], d["column"]) for d in report["diagnostics"]}
    assert places == {("error", None, 4, 21), ("warning", None, 5, 14), ("error", None, 6, 12)}
    text = cli.run("analyze-kernel", "a.cl", status=1, env=pocl).stdout
    assert "a.cl:4:21: error: use of undeclared identifier 'nothing'" in text.splitlines()


def test_headers_and_options(cli, pocl, work):
    (work / "include").mkdir()
    (work / "include/bad.h").write_text("\nint broken = ;\n")

    assert "-I" in failure(cli, '#include "bad.h"', env=pocl)["fix"]
    report = analyze(cli, '#include "bad.h"', "--options", f"-I {work}/include", status=1, env=pocl)
    assert (report["diagnostics"][0]["file"], report["diagnostics"][0]["line"]) == (
        f"{work}/include/bad.h",
        2,
    )
    error = failure(cli, SOURCE, "--options", "-cl-no-such", env=pocl)
    assert error["code"] == "bad-options" and "-cl-no-such" in error["message"]
    assert "lacks its value" in failure(cli, SOURCE, "--options", "-w -D ")["message"]


@pytest.mark.parametrize(
    "contents",
    [
        b"\xef\xbb\xbfone\r\ntwo",
        b"\xfe\xff" + "one\rtwo".encode("utf-16-be"),
        b"\xe9ne\ntwo",
    ],
)
def test_source_arrives_as_the_same_text(cli, contents):
    # The stand-in's binary is as large as the source.
    assert analyze(cli, contents, "--driver", FICKLE)["binary_size"] == len("one\ntwo")


@pytest.mark.parametrize(
    "contents, cause",
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"\x7fELF\2\1\1\0", "not text"),
        (SOURCE.encode("utf-16-le"), "UTF-16 without"),
        (SOURCE.encode("utf-16")[:-1], "cut off"),
        (b" " * (16 << 20) + b"x", "larger than 16 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_source_is_named(cli, contents, cause):
    error = failure(cli, contents)
    assert error["code"] == "bad-source" and "a.cl" in error["message"] and cause in error["message"]


def test_usage(cli):
    assert "Name the OpenCL source" in cli.run("analyze-kernel", status=2).stderr
    assert "--timeout" in cli.run("analyze-kernel", "a.cl", "--timeout", "0", status=2).stderr
    assert "gone.cl" in cli.run("analyze-kernel", "gone.cl", status=1).stderr


def test_one_of_several_devices_is_chosen(cli):
    def work_group(*choice):
        return analyze(cli, "fine", "--driver", FICKLE, *choice)["kernels"][0]["work_group_size"]

    assert work_group() == 101
    assert [work_group("--opencl-device", which) for which in ("0", "cpu", "fickle <B>")] == [100, 100, 101]
    wrong = cli.run("analyze-kernel", "a.cl", "--driver", FICKLE, "--opencl-device", "2", status=2)
    assert f"1  {GPU}" in wrong.stderr
    listed = cli.json("analyze-kernel", "--list", "--driver", FICKLE)
    assert [device["name"] for device in listed["opencl_devices"]] == ["Fickle CPU", GPU]


@pytest.mark.parametrize("build", ["checked", "aarch64-linux-gnu", "arm-linux-gnueabihf"])
def test_each_build_tells_only_what_the_driver_does(cli, work, build, scratch):
    driver = FICKLE
    if build == "checked":
        substitute(cli, "glibc-x86_64", LAYERS / "checked-plumbline-analyzer")
    else:
        machine, driver = build.split("-")[0], work / "driver.so"
        source = paths.SOURCE / "tests/programs/kernels/fickle-driver.c"
        subprocess.run(
            [f"{build}-gcc", "-shared", "-fPIC", "-idirafter", "/usr/include", "-o", driver, source],
            check=True,
        )
        arch = "armv7" if machine == "arm" else machine
        substitute(
            cli, "glibc-x86_64", f"qemu-{machine} -L /usr/{build} {LAYERS}/glibc-{arch}-plumbline-analyzer"
        )

    report = analyze(cli, "fine", "--driver", driver)

    (kernel,) = report["kernels"]
    assert (kernel["name"], kernel["private_memory"], kernel["local_memory"]) == (
        "planted",
        5_000_000_000,
        None,
    )
    # It takes a second build to name the arguments, whose larger binary is not the one reported.
    assert kernel["arguments"][0]["name"] == "seed" and report["binary_size"] == 4
    assert "signal 6" in failure(cli, "crash", "--driver", driver)["message"]


@pytest.mark.parametrize("driver, setting", [(FICKLE, "old"), (PROGRAMS / "fickle-wrapper.so", "")])
def test_arguments_may_be_unknown(cli, driver, setting):
    (kernel,) = analyze(cli, "fine", "--driver", driver, env={"FICKLE": setting})["kernels"]
    assert (kernel["argument_count"], kernel["arguments"]) == (1, None)


def test_a_long_log_arrives_whole(cli):
    log = "fail\n" + "".join(f"<source>:{line}:1: error: 100% é\x1b\n" for line in range(1, 5001))
    report = analyze(cli, log, "--driver", FICKLE, status=1)

    assert report["build_log"] == log and report["diagnostics"][-1]["line"] == 5000
    assert "\x1b" not in cli.run("analyze-kernel", "a.cl", "--driver", FICKLE, status=1).stdout


@pytest.mark.parametrize(
    "setting, source, code, words",
    [
        ("no-device", "fine", "no-device", "offers no device (CL_DEVICE_NOT_FOUND)"),
        ("no-compiler", "fine", "no-compiler", "has no compiler"),
        ("no-context", "fine", "driver-error", "clCreateContext (CL_OUT_OF_HOST_MEMORY)"),
        ("crash", "fine", "crash", "crashed as it started (signal 11"),
        ("", "crash", "crash", f"The compiler for {GPU} crashed (signal 6"),
        ("", "exit", "crash", "crashed (exit status 0)"),
    ],
)
def test_each_failure_has_its_message(cli, scratch, setting, source, code, words):
    error = failure(cli, source, "--driver", FICKLE, env={"FICKLE": setting})
    assert error["code"] == code and words in error["message"] and error["fix"]


@pytest.mark.parametrize("setting, words", [("hang", "had not started after 3 s"), ("", "after 3 s")])
def test_a_hang_times_out(cli, scratch, setting, words):
    error = failure(cli, "hang", "--driver", FICKLE, "--timeout", "3", env={"FICKLE": setting})
    assert error["code"] == "timeout" and words in error["message"]


def test_a_crashs_last_words_are_shown(cli):
    (cli.folder / "a.cl").write_text("crash")
    assert "last words" in cli.run("analyze-kernel", "a.cl", "--driver", FICKLE, status=1).stderr


def test_the_analyzer_ends_with_its_host(cli, scratch):
    (cli.folder / "a.cl").write_text("hang")
    with cli.start("analyze-kernel", "a.cl", "--driver", FICKLE) as host:
        wait_until(lambda: list(scratch.glob("*/hanging")), "the compiler to hang")
        assert len(kernels.analyzers(scratch)) == 3
        host.kill()


def test_a_missing_driver_is_told_from_a_broken_one(cli, work):
    (work / "lib").mkdir()
    hidden = 'mount -t tmpfs none /etc/OpenCL && exec "$@"'

    def message(*args, **options):
        error = failure(cli, "fine", *args, **options)
        assert error["code"] == "no-driver" and error["fix"]
        return error["message"]

    without_drivers = ["unshare", "--mount", "sh", "-c", hidden, "sh"]
    assert "loader, libOpenCL.so.1, but that finds no driver" in message(wrapper=without_drivers)
    assert "has no library" in message("--driver", work / "gone.so")
    assert "no symbol clGetPlatformIDs" in message("--driver", "libm.so.6")
    assert "could not be loaded" in message("--driver", work / "a.cl")

    # A board's vendor may install its driver under its own name, beside an empty loader.
    shutil.copy(FICKLE, work / "lib/libmali.so")
    report = analyze(cli, "fine", wrapper=without_drivers, env={"LD_LIBRARY_PATH": str(work / "lib")})
    assert report["driver"] == "libmali.so"


def test_a_system_without_opencl(cli):
    substitute(
        cli,
        "glibc-x86_64",
        f"qemu-aarch64 -L /usr/aarch64-linux-gnu {LAYERS}/glibc-aarch64-plumbline-analyzer",
    )
    error = failure(cli, "fine")
    assert error["message"] == "This Computer has no OpenCL driver." and "pocl" in error["fix"]


def test_source_is_taken_from_a_capture(cli, pocl):
    cli.run("record", "-C", "process.rss", "-o", "none.plumb", "true")
    assert "no OpenCL source" in cli.run("analyze-kernel", "none.plumb", status=1).stderr

    cli.run("record", "-C", "gpu.timeline", "-o", "a.plumb", "--", *kernels.QUERY, env=pocl)
    report = cli.json("analyze-kernel", "a.plumb", "--program", "paint", env=pocl)

    assert report["options"] == OPTIONS and report["kernels"][0]["local_memory"] == 48 * 4
    assert "blur, paint" in cli.run("analyze-kernel", "a.plumb", "--program", "other", status=2).stderr


def test_on_android_through_adbd(rig):
    # The stand-in Android has no bionic, which is as good as a device that cannot start the analyzer.
    error = failure(rig.cli, "fine", "-d", SERIAL)
    assert error["code"] == "cannot-start" and "Pixel 8" in error["message"] and "Android 8" in error["fix"]

    substitute(rig.cli, "bionic-x86_64", LAYERS / "glibc-x86_64-plumbline-analyzer")
    driver = rig.push(FICKLE)
    before = state(rig)
    report = analyze(rig.cli, "kernel void k(global int *a) { *a = 1; }", "-d", SERIAL)
    assert report["kernels"][0]["arguments"][0]["name"] == "a"
    assert state(rig) == before and not rig.processes("plumbline-analyzer")

    (rig.cli.folder / "a.cl").write_text("hang" + " " * (1 << 20))
    with rig.cli.start("analyze-kernel", "a.cl", "-d", SERIAL, "--driver", driver, "--json") as host:
        wait_until(lambda: list(rig.root.glob("data/local/tmp/*/hanging")), "the compiler to hang")
        rig.unplug()
        assert json.load(host.stdout)["error"]["code"] == "unreachable"
    wait_until(lambda: not rig.processes("plumbline-analyzer"), "the analyzer to end")
    wait_until(lambda: not list(rig.root.glob("data/local/tmp/plumbline-analyzer-*")), "its folder to go")


def test_over_ssh(work):
    with Rig(work, "--linux", "--no-server") as rig:
        peers.start_sshd(rig)
        route = ("-d", "ssh:board", "--driver", FICKLE)
        assert analyze(rig.cli, "fine", *route)["kernels"][0]["work_group_size"] == 101
        assert failure(rig.cli, "crash", *route)["code"] == "crash"


def test_through_an_agent_server(cli, agent, scratch):
    agent.env["TMPDIR"] = str(scratch)
    route = ("-d", f"tcp:127.0.0.1:{agent.serve()}", "--driver", FICKLE)
    cli.env["PLUMBLINE_TOKEN"] = "sesame"
    assert analyze(cli, "fine", *route)["kernels"][0]["work_group_size"] == 101

    (cli.folder / "a.cl").write_text("hang")
    with cli.start("analyze-kernel", "a.cl", *route) as host:
        wait_until(lambda: list(scratch.glob("*/hanging")), "the compiler to hang")
        host.kill()
