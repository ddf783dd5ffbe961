"""What Android loads into an app as it starts: the wrap property, and the GPU debug layers."""

import json
import os
import pathlib
import tempfile

import system


def setting(name):
    return system.read_state(f"global.{name}")


def describe_layers(app, user):
    """Android looks into the app's folder for libraries. This machine's loader wants their manifests."""
    folder = pathlib.Path(tempfile.mkdtemp())
    folder.chmod(0o755)
    for library in pathlib.Path(app.folder(user)).glob("libVkLayer*.so"):
        layer = {
            "name": "VK_LAYER_PLUMBLINE_timeline",
            "type": "GLOBAL",
            "library_path": str(library),
            "api_version": "1.3.0",
            "implementation_version": "1",
            "description": "",
        }
        (folder / "layer.json").write_text(json.dumps({"file_format_version": "1.1.2", "layer": layer}))
    return os.fspath(folder)


def environment(app, user, name):
    env = dict(word.split("=", 1) for word in system.read_state(f"wrap.{name}").split())
    may_load = app.debuggable or system.read_state("ro.debuggable") == "1"
    if may_load and setting("enable_gpu_debug_layers") == "1" and setting("gpu_debug_app") == app.package:
        env |= {
            "VK_LAYER_PATH": describe_layers(app, user),
            "VK_INSTANCE_LAYERS": setting("gpu_debug_layers"),
        }
    return env
