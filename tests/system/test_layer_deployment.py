"""How the GPU layers get into a target. test_device_state.py has how they get out again."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from support import paths, peers
from support.cli import wait_until
from support.rig import SERIAL, Rig, state

RACER, RELEASE = "com.acme.racer", "com.acme.upscale"
VULKAN, OPENCL, NAME = "libVkLayer_plumbline.so", "libplumbline-opencl.so", "VK_LAYER_PLUMBLINE_timeline"
TIMELINE = ("-C", "gpu.timeline,process.rss")
SHOW = "env | grep -E '^(OPENCL_LAYERS|LD_PRELOAD|XDG_DATA_DIRS)='"
LAVAPIPE = "VK_ICD_FILENAMES=/usr/share/vulkan/icd.d/lvp_icd.x86_64.json"


def built(libc, arch, name):
    return (paths.AGENTS / f"layers/{libc}-{arch}-{name}").read_bytes()


def environment(cli, *options, script=SHOW, folder=None, **more):
    """Returns what a program that is recorded with these options finds."""
    file = folder / "tmp/env" if folder else cli.folder / "env"
    command = ["sh", "-c", f"{script} >{'/tmp/env' if folder else file}; true"]
    cli.run("record", *options, "-o", "a.plumb", "--force", "--", *command, **more)
    return dict(line.split("=", 1) for line in file.read_text().splitlines() if "=" in line)


def timeline_readiness(cli, *options):
    sources = json.loads(cli.run("record", *TIMELINE, *options, "--dry-run", "--json").stdout)
    return next(source for source in sources if source["id"] == "gpu.timeline")


@pytest.fixture
def loadable(rig, work):
    """The stand-in Android has glibc, so it gets those builds under the names of bionic's."""
    (work / "agents/layers").mkdir(parents=True)
    shutil.copy(paths.AGENTS / "plumbline-agent-x86_64", work / "agents")
    for name in (VULKAN, OPENCL):
        (work / f"agents/layers/bionic-x86_64-{name}").write_bytes(built("glibc", "x86_64", name))
    rig.cli.env["PLUMBLINE_AGENT_DIR"] = str(work / "agents")
    return rig


@pytest.mark.parametrize(
    "options, is_added",
    [
        (TIMELINE, True),
        (("-C", "process.rss", "--gpu-layer", "on"), True),
        ((*TIMELINE, "--gpu-layer", "off"), False),
        (("-C", "process.rss,gpu.*"), False),
        (("-t", "everything"), False),
    ],
)
def test_the_driver_decides_whether_a_program_gets_the_layers(cli, options, is_added):
    assert (OPENCL in environment(cli, *options).get("OPENCL_LAYERS", "")) == is_added


def test_a_wrong_driver_is_a_usage_error(cli):
    assert "auto, on or off" in cli.run("record", "--gpu-layer", "yes", "true", status=2).stderr


def test_the_users_own_variables_are_kept(cli):
    own = (
        "--env",
        "OPENCL_LAYERS=/old.so",
        "--env",
        "OPENCL_LAYERS=/mine.so",
        "--env",
        "LD_PRELOAD=libm.so.6",
    )
    found = environment(cli, "--gpu-layer", "on", *own, env={"XDG_DATA_DIRS": "/a b:/c"})

    layer = paths.AGENTS / f"layers/glibc-x86_64-{OPENCL}"
    assert found["OPENCL_LAYERS"] == f"/mine.so:{layer}" and found["LD_PRELOAD"] == f"libm.so.6:{layer}"
    assert found["XDG_DATA_DIRS"].startswith(f"/a b:/c:{cli.folder}/cache/")


def test_a_layer_that_was_not_built_is_a_warning(cli, work):
    shutil.copy(paths.AGENTS / "plumbline-agent-x86_64", work)
    (work / "layers").mkdir()
    shutil.copy(paths.AGENTS / f"layers/glibc-x86_64-{OPENCL}", work / "layers")

    assert OPENCL in environment(cli, *TIMELINE, env={"PLUMBLINE_AGENT_DIR": str(work)})["OPENCL_LAYERS"]
    assert "libvulkan-dev" in cli.warnings("a.plumb")["layer-not-deployed"]["message"]


def test_a_process_needs_the_launcher(cli):
    launcher = cli.run("install-agent", "-d", "local", "--layers").stdout.strip()
    said = subprocess.check_output(
        [launcher, "env"], env={"PATH": "/bin", "OPENCL_LAYERS": "/a b"}, text=True
    )
    assert "PLUMBLINE_WAIT=1\n" in said and "OPENCL_LAYERS=/a b:/" in said and "=/usr/local/share:" in said

    for wrapper, expected in (([], "absent"), ([launcher], "ready")):
        with subprocess.Popen([*wrapper, "cat"], stdin=subprocess.PIPE) as process:
            wait_until(lambda: os.readlink(f"/proc/{process.pid}/exe").endswith("/cat"), "the program")
            source = timeline_readiness(cli, "--pid", process.pid)
        assert source["state"] == expected and (wrapper or "install-agent --layers" in source["reason"])


def test_a_program_on_a_board_loads_the_copies(work):
    with Rig(work, "--linux") as rig:
        folder = rig.root / "tmp/plumbline-2000/plumbline-layers/x86_64"
        # Neither the user's own layer path nor a first visit's files may be in the way.
        options = ("-d", SERIAL, *TIMELINE, "--env", LAVAPIPE, "--env", "VK_LAYER_PATH=/nowhere")
        script = "VK_LOADER_DEBUG=layer vulkaninfo --summary 2>&1 | sed -n 's/.*Insert.*_PLUMB/vk=PLUMB/p'"
        assert "PLUMBLINE_timeline" in environment(rig.cli, *options, script=script, folder=rig.root)["vk"]
        assert (folder / OPENCL).read_bytes() == built("glibc", "x86_64", OPENCL)

        first = (folder / OPENCL).stat().st_ino
        script = f"echo loaded=$(grep -c {OPENCL} /proc/$$/maps)"
        assert environment(rig.cli, *options, script=script, folder=rig.root)["loaded"] != "0"
        assert (folder / OPENCL).stat().st_ino == first


def test_ssh_and_an_agent_server_carry_the_layers(work):
    with Rig(work, "--linux", "--no-server") as rig, peers.Agent(work, rig.wrapper) as agent:
        peers.start_sshd(rig)
        rig.cli.env["PLUMBLINE_TOKEN"] = "sesame"
        for device in ("ssh:board", f"tcp:127.0.0.1:{agent.serve()}"):
            record = ("record", "-d", device, *TIMELINE, "-o", work)
            assert (
                f"/plumbline-layers/x86_64/{OPENCL}" in rig.cli.run(*record, "cat", "/proc/self/maps").stdout
            )


def test_an_app_gets_its_own_abi_in_its_own_users_folder(rig):
    rig.set_state("app-abi", "armeabi-v7a")
    rig.set_state("profile", "running")
    rig.set_state("global.gpu_debug_app", "com.acme.other")
    rig.set_state("global.gpu_debug_layers", "VK_LAYER_other")
    rig.set_state("global.gpu_debug_layers_gles", "libother.so")
    rig.install_tracers("perfetto")
    before = state(rig)

    with rig.recording("a.plumb", "--package", RACER, "--user", "10", *TIMELINE) as process:
        values = state(rig)[0]
        for name in (VULKAN, OPENCL):
            assert (rig.root / f"data/user/10/{RACER}/{name}").read_bytes() == built("bionic", "armv7", name)
        process.terminate()
        assert process.wait(60) == 0

    assert (values["global.gpu_debug_app"], values["global.gpu_debug_layers"]) == (RACER, NAME)
    assert "global.gpu_debug_layers_gles" not in values and f"wrap.{RACER}" not in values
    assert "gpu.renderstages" in rig.tracer_runs("perfetto")[0]["sources"]
    assert state(rig) == before


def record_app_that_runs(rig, command):
    """The app lives on, since a capture waits for one that it has not seen."""
    done = rig.root / "tmp/done"
    done.unlink(missing_ok=True)
    (rig.root / "rig/app.sh").write_text(f"{command} >/dev/null 2>&1; touch /tmp/done; sleep 1000")
    rig.set_state("app-command", "/bin/sh /rig/app.sh")
    (rig.cli.folder / "a.plumb").unlink(missing_ok=True)
    with rig.recording("a.plumb", "--package", RACER, *TIMELINE) as process:
        wait_until(done.exists, "the app's work", timeout=90)
        process.terminate()
        assert process.wait(60) == 0


def test_the_agent_inside_an_app_hears_from_both_layers(loadable):
    rig = loadable
    rig.set_state("app-library", "libOpenCL.so")
    shutil.copy(paths.PROGRAMS / "opencl/cl-work", rig.root / "rig")
    record_app_that_runs(rig, "/rig/cl-work transfers")
    assert "gpu.workload[0]" in rig.cli.run("info", "a.plumb").stdout

    rig.set_state("wrap-refusal", "yes")
    record_app_that_runs(rig, f"{LAVAPIPE} vulkaninfo --summary")
    warnings = rig.cli.warnings("a.plumb")
    assert "no-gpu-api" not in warnings and "wrap.sh" in warnings["layer-not-deployed"]["fix"]


def test_the_users_layers_for_the_app_stay(rig):
    for name, value in {
        "enable_gpu_debug_layers": "1",
        "gpu_debug_app": RACER,
        "gpu_debug_layers": "A:B",
    }.items():
        rig.set_state(f"global.{name}", value)
    rig.set_state(f"wrap.{RACER}", "logwrapper")
    rig.shell(f"run-as {RACER} sh -c 'echo mine >{VULKAN}'")
    before = state(rig)

    rig.cli.run("record", "--package", RACER, "--gpu-layer", "on", "--duration", "0.1", "-o", "a.plumb")

    assert rig.commands("settings", "put", "global", "gpu_debug_layers")[0][-1] == f"A:B:{NAME}"
    assert "is in use" in rig.cli.warnings("a.plumb")["layer-not-deployed"]["message"]
    assert state(rig) == before and (rig.root / f"data/user/0/{RACER}/{VULKAN}").read_text() == "mine\n"


def test_off_and_attaching_change_nothing_in_an_app(rig):
    record = ("record", "--package", RACER, *TIMELINE, "--duration", "0.1", "-o")
    rig.cli.run(*record, "off.plumb", "--gpu-layer", "off")
    rig.cli.run(*record, "attached.plumb", "--attach")

    assert not [words for words in rig.commands("settings") if "gpu_debug" in words[3]]
    assert not (rig.root / "data/local/tmp/plumbline-layers").exists()
    assert "layer-not-loaded" in rig.cli.warnings("attached.plumb")
    assert "layer-not-loaded" not in rig.cli.warnings("off.plumb")


def test_a_release_app_is_told_what_it_needs_and_keeps(rig):
    source = timeline_readiness(rig.cli, "--package", RELEASE)
    rig.cli.run("record", "--package", RELEASE, *TIMELINE, "--duration", "0.1", "-o", "a.plumb")

    warning = rig.cli.warnings("a.plumb")["layer-denied"]
    assert source["state"] == "denied" and warning["message"] in source["reason"]
    assert 'android:debuggable="true"' in warning["fix"] and "render stages" in warning["message"]
    assert not rig.commands("settings", "put", "global", "gpu_debug_app")


@pytest.mark.parametrize("su", ["command", "user"])
def test_root_reaches_a_release_app(rig, su):
    rig.set_state("su", su)
    rig.set_state("ro.debuggable", "1")
    before = state(rig)

    with rig.recording("a.plumb", "--package", RELEASE, "--root", *TIMELINE) as process:
        assert (rig.root / f"data/user/0/{RELEASE}/{VULKAN}").stat().st_uid == 10103
        assert state(rig)[0]["global.gpu_debug_app"] == RELEASE
        process.kill()

    wait_until(lambda: state(rig) == before, "the state to be restored")


def test_a_native_program_on_android(loadable):
    rig = loadable
    rig.set_state("su", "command")
    rig.set_state("ro.product.cpu.abilist", "x86_64,x86")
    before = state(rig)
    script = (
        f"(echo loaded=$(grep -c {OPENCL} /proc/$$/maps); echo all=$(ls /data/local/debug/vulkan); {SHOW})"
    )
    options = ("-d", SERIAL, *TIMELINE, "--env", "LD_PRELOAD=libm.so.6")

    # A child might be a 32-bit one.
    found = environment(rig.cli, *options, script=script, folder=rig.root)
    assert found["loaded"] != "0" and found["LD_PRELOAD"] == "libm.so.6" and not found["all"]
    assert "--root --gpu-layer on" in rig.cli.warnings("a.plumb")["layer-opencl-only"]["fix"]

    (rig.root / "tmp/env").unlink()
    found = environment(rig.cli, *options, "--root", "--gpu-layer", "on", script=script, folder=rig.root)
    assert found["LD_PRELOAD"].endswith(OPENCL) and found["all"].startswith("libVkLayer_plumbline")
    assert ["setprop", "debug.vulkan.layers", NAME] in rig.commands()
    assert state(rig) == before


def test_an_app_that_is_removed_meanwhile_leaves_no_journal(rig):
    with rig.recording("a.plumb", "--package", RACER, *TIMELINE) as process:
        rig.set_state("run-as-refusal", "unknown package")
        process.terminate()
        assert "state-not-restored" not in process.communicate(timeout=60)[1]

    assert "global.gpu_debug_app" not in state(rig)[0]
    assert not (rig.root / "data/local/tmp/plumbline-journal").exists()


def test_the_keeper_copies_nothing_but_layers(rig):
    agent = rig.cli.run("install-agent").stdout.strip()
    names = [
        f"app:0:{RACER}:x86_64:other.so",
        f"app:0:..:x86_64:{VULKAN}",
        f"app:0:{RACER};id:x86_64:{VULKAN}",
    ]
    lines = "".join(f"layer {name} 1\n" for name in names)

    said = rig.shell(f"printf '{lines}' | {agent} --keep /data/local/tmp/plumbline-journal")

    assert said.splitlines() == ["not a layer's place"] * 3 and not rig.commands("run-as")


def test_an_app_with_neither_api_is_told_so_and_keeps_the_rest(rig):
    rig.install_tracers("perfetto")
    rig.set_state("frames", "game")
    with rig.recording(
        "a.plumb", "--package", RACER, "-C", "gpu.timeline,frame.times,process.rss"
    ) as process:
        wait_until(lambda: len(rig.cli.report("a.plumb", "frames")) >= 10, "frames")
        wait_until(lambda: rig.cli.report("a.plumb", "gpu-timeline"), "render stages")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0

    message = rig.cli.warnings("a.plumb")["no-gpu-api"]["message"]
    assert "Vulkan" in message and "OpenCL" in message
    assert len(rig.cli.report("a.plumb", "frames")) >= 10
    assert rig.cli.counters("a.plumb")["process.rss"]["max"] > 0
    assert [row["name"] for row in rig.cli.report("a.plumb", "gpu-timeline")] == ["Binning"]
