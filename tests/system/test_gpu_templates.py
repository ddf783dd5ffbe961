"""The GPUs' templates and metrics, from the choice of one to a report, against the stand-in drivers."""

import json
import subprocess

import pytest
from support import paths
from support.gpu import A740, FRONT_END, G2, G52, G710, MEMORY, NEURAL, Gpu, adreno, mali
from support.rig import SERIAL, Rig

BRIEFLY = ("--system-wide", "--duration", "0.3", "-o", "a.plumb", "--force")
KGSL = {"kgsl/kgsl-3d0/gpu_clock_stats": "0 0", "kgsl/kgsl-3d0/gpuclk": 500_000_000}
# Half of the 850 MHz; 32-byte beats in each of four slices; each accelerator busy for 3/4 of its time.
G2_RATES = {
    (FRONT_END, 4): 425e6,
    (MEMORY, 32): 10e6,
    (MEMORY, 47): 5e6,
    (NEURAL, 4): 340e6,
    (NEURAL, 20): 255e6,
}


def record(cli, gpu, *args, status=0):
    return cli.run(
        "record", "-d", "local", *args, *BRIEFLY, wrapper=gpu.wrapper if gpu else (), status=status
    )


def means(cli, *args):
    return {id: row["mean"] for id, row in cli.counters("a.plumb", *args).items()}


def test_catalogue_is_browsed_with_no_device(cli):
    listed = {entry["id"]: entry for entry in cli.json("counters", "--gpu", "mali g610")}
    assert listed["mali.gpu_active"]["hardware"] == {
        "name": "GPU_ACTIVE",
        "block": "GPU Front-end",
        "index": 4,
        "shift": 0,
    }
    assert listed["mali.read_bandwidth"]["accumulates"] and not listed["mali.overdraw"]["accumulates"]
    assert (
        "hardware" not in listed["mali.overdraw"] and "mali.pixels" in listed["mali.overdraw"]["expression"]
    )
    assert "Neural Accelerator Usage" in cli.run("counters", "--gpu", "G2").stdout
    assert "such as G610" in cli.run("counters", "--gpu", "Voodoo", status=2).stderr
    assert "Give one" in cli.run("counters", "--gpu", "G2", "-d", "local", status=2).stderr


def test_only_a_products_whole_name_finds_its_template(cli):
    def load(name, status):
        return cli.run("record", "-t", name, "--dry-run", "--", "true", status=status)

    assert "mali-g2 " in load("Mali G2-Ultra - 5th Generation", 0).stdout
    assert "mali-g78 " in load("Mali-G78AE MP14", 0).stdout
    assert "There is no template" in load("g610-tuning", 2).stderr + load("640x480", 2).stderr


def test_device_and_catalogue_agree_and_its_template_comes_first(work, cli):
    gpu = Gpu(work, mali(G2))
    offered = cli.json("counters", "-d", "local", wrapper=gpu.wrapper)
    keys = ("id", "title", "unit", "description", "group", "accumulates", "available", "hardware")
    ours = [[entry.get(key) for key in keys] for entry in offered if entry["id"].startswith("mali.")]
    assert ours == [[entry.get(key) for key in keys] for entry in cli.json("counters", "--gpu", "G2")]

    (named,) = [entry for entry in offered if "gpu" in entry]
    assert named["gpu"] == "Mali G2-Ultra" and "/dev/mali0: kbase CSF 1.38" in named["facts"]
    assert offered[0]["device"]["system"].startswith("Linux ")

    first, second, *_ = cli.json("templates", "-d", "local", wrapper=gpu.wrapper)
    assert (first["title"], first["detected"]) == ("Mali G2-Ultra - 5th Generation", True)
    assert second["name"] == "default" and "detected" not in second


def test_planted_rates_come_out_as_metrics_through_adbd(work, cli):
    gpu = Gpu(work, mali(G2), rates=G2_RATES)
    with Rig(work, *gpu.rig_options) as rig:
        rig.cli.run("record", "-d", SERIAL, "-t", "G2-Premium", "-t", "gpu", *BRIEFLY)
        reader = gpu.reader()
    found = means(cli)
    assert found["mali.nx_usage"] == pytest.approx(75, rel=1e-4)
    assert found["gpu.usage"] == pytest.approx(50, rel=1e-3)
    assert found["npu.usage"] == pytest.approx(30, rel=1e-3)
    total = cli.counters("a.plumb")["gpu.bandwidth"]["total"]
    assert total == pytest.approx(32 * (reader.totals[MEMORY, 32] + reader.totals[MEMORY, 47]), rel=1e-12)

    (template,) = [t for t in cli.json("templates") if t["name"] == "mali-g2"]
    metrics = [id for id in template["counters"] if id.startswith("mali.")]
    assert [id for id in found if id in metrics] == metrics

    # The file has the definitions, so it reads the same whatever a later catalogue says.
    tracks = {track["id"]: track for track in cli.info("a.plumb")["tracks"]}
    assert tracks["mali.nx_usage"]["expression"] == "100 * mali.ne_processing / mali.ne_active"


@pytest.mark.parametrize("device", [mali(G52), mali(G710), adreno(A740)], ids=["G52", "G710", "A740"])
def test_every_counter_of_a_gpus_template_has_values(work, cli, device):
    gpu = Gpu(work, device, sys_class=KGSL)
    template = cli.json("templates", "-d", "local", wrapper=gpu.wrapper)[0]
    record(cli, gpu, "-t", template["name"])
    found = cli.counters("a.plumb")
    silent = [id for id in template["counters"] if not found.get(id, {}).get("count")]
    assert silent == ["frame.times", "process.cpu_time", "gpu.timeline"]
    assert set(cli.warnings("a.plumb")) <= {"gpu-samples-stretched"}


def test_everything_takes_the_gpu_that_there_is_and_is_silent_of_others(work, cli):
    record(cli, Gpu(work, mali(G2)), "-t", "everything", "--rate", "20")
    found = cli.counters("a.plumb")
    assert found["mali.nx_usage"]["count"] and found["mali.ne_active"]["count"]
    messages = " ".join(warning["message"] for warning in cli.info("a.plumb")["warnings"])
    assert not [word for word in ("adreno", "kgsl", "rknpu", "qprof", "gpu.") if word in messages]


def test_adrenos_few_slots_go_to_the_metrics_first(work, cli):
    record(cli, Gpu(work, adreno(A740)), "-t", "adreno-7xx", "-C", "adreno.*")
    (template,) = [t for t in cli.json("templates") if t["name"] == "adreno-7xx"]
    assert {id for id in template["counters"] if id.startswith("adreno.")} <= set(means(cli))
    assert "every slot" in cli.warnings("a.plumb")["counter-busy"]["message"]


def test_template_for_another_gpu_says_so_before_the_start(work, cli):
    said = record(cli, Gpu(work, mali(G710)), "-t", "Immortalis-G925").stderr
    warning = cli.warnings("a.plumb")["template-wrong-gpu"]
    assert warning["message"] == "The template “Mali-G725” is for another GPU: this device has Mali-G710."
    assert "mali-g710" in warning["fix"] and said.index(warning["message"]) < said.index("Recording to")
    assert "counter-unknown" not in cli.warnings("a.plumb") and "mali.overdraw" in means(cli)

    trial = cli.json("record", "-d", "local", "-t", "adreno-7xx", "--system-wide", "--dry-run")
    assert (trial[0]["id"], trial[0]["state"]) == ("adreno-7xx", "absent") and "another GPU" in trial[0][
        "reason"
    ]


def test_absent_gpu_is_named_and_the_rest_records(cli):
    record(cli, None, "-C", "mali.overdraw,cpu.usage")
    assert "/dev/mali0" in cli.warnings("a.plumb")["counter-not-present"]["message"]
    assert "/dev/mali0" in record(cli, None, "-C", "mali.overdraw", status=1).stderr


@pytest.mark.parametrize("device", [mali(G710), adreno(A740)], ids=["G710", "A740"])
def test_portable_metrics_of_a_gpu_that_is_denied_even_its_name_are_denied(work, cli, device):
    with Rig(work, *Gpu(work, device, denied=True).rig_options) as rig:
        rig.cli.run("record", "-d", SERIAL, "-t", "gpu", *BRIEFLY)
    warnings = cli.warnings("a.plumb")
    assert warnings["counter-denied"]["message"].startswith("gpu.usage, gpu.bandwidth could not")
    assert (
        device.node in warnings["counter-denied"]["message"] and "--root" in warnings["counter-denied"]["fix"]
    )
    assert "npu.usage" in warnings["counter-not-present"]["message"]


@pytest.mark.parametrize(
    "device, id, words",
    [
        (mali(G2, gpu_id=0x10080000_F0000010), "gpu.usage", "does not know this GPU"),
        (mali(G710, max_khz=5000), "gpu.usage", "clock is unknown"),
        (adreno(A740, chip_id=0x44050001, model="Adreno830v2"), "gpu.bandwidth", "6xx and 7xx only"),
    ],
    ids=["newer Mali", "no clock", "A830"],
)
def test_portable_metric_gives_its_gpus_own_reason(work, cli, device, id, words):
    offered = cli.json("counters", "-d", "local", wrapper=Gpu(work, device).wrapper)
    assert words in {entry["id"]: entry.get("reason") for entry in offered}[id]


def test_slip_in_a_metric_is_a_usage_error(work, cli):
    assert "mali.overdraw" in record(cli, Gpu(work, mali(G52)), "-C", "mali.overdrew", status=2).stderr


def test_gpu_without_its_neural_accelerator(work, cli):
    record(cli, Gpu(work, mali(G2, neural=0)), "-t", "mali-g2")
    messages = [w["message"] for w in cli.info("a.plumb")["warnings"] if "mali.nx_usage" in w["message"]]
    assert len(messages) == 1 and "does not have that part" in messages[0]
    assert "mali.overdraw" in means(cli) and "mali.nx_usage" not in means(cli)


def test_users_expressions_build_on_metrics_and_replace_them(work, cli):
    gpu = Gpu(work, mali(G2), rates=G2_RATES)
    own = ["--derive", "idle=100 - mali.nx_usage", "--derive", "mali.busy_cycles=mali.gpu_active / 2"]
    record(cli, gpu, "-C", "gpu.usage", *own)
    assert (means(cli)["idle"], means(cli)["gpu.usage"]) == pytest.approx((25, 25), rel=1e-3)
    said = record(cli, gpu, "-C", "gpu.usage", "--derive", "mali.busy_cycles=gpu.usage", status=2).stderr
    assert "depend on itself" in said


@pytest.mark.parametrize("max_khz", [850_000, 5000], ids=["top clock known", "no clock known"])
def test_declared_clock_serves_the_portable_usage(work, cli, max_khz):
    gpu = Gpu(work, mali(G710, max_khz=max_khz), rates={(FRONT_END, 4): 200e6}, sys_class={"board/mhz": 400})
    clock = {"id": "gpu.frequency", "path": "/sys/class/board/mhz", "scale": 1e6, "unit": "Hz"}
    (work / "board.json").write_text(json.dumps({"files": [clock]}))
    said = record(cli, gpu, "-t", "gpu", "-t", "board.json").stderr
    assert list(means(cli))[:2] == ["gpu.usage", "gpu.frequency"]
    assert means(cli)["gpu.usage"] == pytest.approx(50, rel=1e-3)
    assert "Absent: gpu.memory, npu.usage\n" in said


def test_capture_made_on_the_device_gains_its_metrics_later(work, cli):
    gpu = Gpu(work, mali(G2), rates=G2_RATES)
    command = [
        paths.AGENT,
        "-C",
        "mali.*",
        "--rate",
        "50",
        "--system-wide",
        "--duration",
        "0.2",
        "-o",
        "a.plumb",
    ]
    subprocess.run([*gpu.wrapper, *command], cwd=work, check=True, capture_output=True)
    assert "mali.nx_usage" not in means(cli)
    assert means(cli, "-t", "mali-g2")["mali.nx_usage"] == pytest.approx(75, rel=1e-4)
    assert means(cli, "-t", "gpu")["gpu.usage"] == pytest.approx(50, rel=1e-3)


def test_refused_adreno_falls_back_to_the_system_trace_and_then_to_sysfs(work, cli):
    gpu = Gpu(work, adreno(A740, switch=0), sys_class=KGSL)
    (gpu.sys_class / "kgsl/kgsl-3d0/perfcounter").chmod(0o444)
    with Rig(work, *gpu.rig_options) as rig:
        script = "sleep 0.3; echo 9000 1000 1<>/sys/class/kgsl/kgsl-3d0/gpu_clock_stats; sleep 0.3"
        # The stand-in's shell could not preload a library that is built for bionic.
        options = ("-t", "Adreno (TM) 740", "--gpu-layer", "off")
        rig.cli.run("record", "-d", SERIAL, *options, "-o", "a.plumb", "--", "sh", "-c", script)
        warnings = cli.warnings("a.plumb")
        assert "sysfs (kgsl.busy) is in use" in warnings["gpu-fallback"]["message"]
        assert "perfcounter is 0" in warnings["counter-denied"]["message"]
        assert "--root" in warnings["counter-denied"]["fix"] and "template-wrong-gpu" not in warnings
        assert 0 < means(cli)["gpu.usage"] == pytest.approx(means(cli)["kgsl.busy"])

        rig.install_tracers("perfetto")
        app = ("--package", "com.acme.racer", "--duration", "1", "-o", "a.plumb", "--force")
        rig.cli.run("record", "-d", SERIAL, "-t", "gpu", *app)
    assert "(gpu.counters) are in use" in cli.warnings("a.plumb")["gpu-fallback"]["message"]
    # The stand-in tracer's utilization is 3.
    assert [means(cli)[id] for id in ("gpu.usage", "kgsl.busy", "gpu.memory[0]")] == [3, 0, 64 << 20]
