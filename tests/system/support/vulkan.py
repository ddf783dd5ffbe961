"""Runs Vulkan programs on lavapipe, with the layers that a test chooses."""

import contextlib
import json
import os
import pathlib
import subprocess

from support import paths

PROGRAMS = paths.PROGRAMS / "vulkan"
LAYER = paths.AGENTS / f"layers/glibc-{os.uname().machine}-libVkLayer_plumbline.so"
CHECKED_LAYER = paths.AGENTS / "layers/checked-libVkLayer_plumbline.so"
LAVAPIPE = pathlib.Path(f"/usr/share/vulkan/icd.d/lvp_icd.{os.uname().machine}.json")
ENVIRONMENT = {"VK_ICD_FILENAMES": str(LAVAPIPE), "NODEVICE_SELECT": "1"}

# These are words for env(1). The timeline's layer is an implicit one, so it lies above these others.
VALIDATED = [
    "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation",
    "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"
    ":VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT",
]


def write_manifest(folder, name, library, **more):
    layer = {"name": name, "type": "GLOBAL", "library_path": str(library), "api_version": "1.4.0"}
    layer.update(implementation_version="1", description=name, **more)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "layer.json").write_text(json.dumps({"file_format_version": "1.1.2", "layer": layer}))


def with_layer(folder, library=LAYER, **more):
    """Loads this build of the layer, in place of the one that `record` deploys."""
    name, manifests = "VK_LAYER_PLUMBLINE_timeline", folder / "data/vulkan/implicit_layer.d"
    write_manifest(manifests, name, library, disable_environment={"UNUSED": "1"}, **more)
    return [f"XDG_DATA_DIRS={folder}/data:/usr/share"]


def sanitized(folder):
    """lavapipe's compiler leaks."""
    runtime = subprocess.check_output(["cc", "-print-file-name=libasan.so"], text=True).strip()
    options = ["ASAN_OPTIONS=detect_leaks=0", "UBSAN_OPTIONS=halt_on_error=1"]
    return [*with_layer(folder, CHECKED_LAYER), f"LD_PRELOAD={runtime}", *options]


def stand_in(folder, *options):
    """tests/programs/vulkan/stand-in.c has the options."""
    name = "VK_LAYER_TEST_stand_in"
    functions = {"vk" + function: function for function in ("GetInstanceProcAddr", "GetDeviceProcAddr")}
    write_manifest(folder / "stand-in", name, PROGRAMS / "vk-stand-in.so", functions=functions)
    return [f"VK_LAYER_PATH={folder}/stand-in", f"VK_INSTANCE_LAYERS={name}", "STAND_IN=" + ",".join(options)]


@contextlib.contextmanager
def display():
    """Gives the word that names an X server."""
    command = "Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 640x640x24".split()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f"DISPLAY=:{server.stdout.readline().strip()}"
        finally:
            server.terminate()
