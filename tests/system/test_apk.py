"""Labels and activities, from APKs that stay on the device."""

import os
import re
import shutil
import subprocess
import zipfile

from support import apk, peers
from support.rig import Rig

LABEL = "Räcer &lt;b&gt; 🏁 速"


def badge(path):
    said = subprocess.run(["aapt2", "dump", "badging", path], capture_output=True, text=True).stdout
    return re.search(r"^application-label:'(.*)'$", said, re.M)[1]


def test_labels_are_those_that_aapt_gives(rig):
    translated = {
        "values": {"name": "@string/real", "real": "Racer " + "x" * 200},
        "values-de": {"real": "Renner"},
    }
    made = {
        "com.acme.racer": apk.install(rig, "com.acme.racer", "@string/name", translated),
        "com.acme.racer2": apk.install(rig, "com.acme.racer2", "@string/name", translated, "aapt"),
        "com.acme.upscale": apk.install(rig, "com.acme.upscale", "Upscaler ü"),
        "android": shutil.copy(apk.FRAMEWORK, apk.path_of(rig, "android")),
    }
    for package, packer in (("com.acme.sync", "aapt"), ("com.acme.tv", "aapt2")):
        apk.install(rig, package, "@string/name", {"values": {"name": LABEL}}, packer)
    apk.path_of(rig, "com.acme.twins").write_bytes(os.urandom(5000))

    assert not any("label" in row for row in rig.cli.json("apps"))
    assert not [words for words in rig.commands("pm") if "-f" in words]
    labels = {row["package"]: row["label"] for row in rig.cli.json("apps", "--labels") if "label" in row}

    odd = {"com.acme.sync": "Räcer <b> 🏁 速", "com.acme.tv": "Räcer <b> 🏁 速"}
    assert labels == {package: badge(path) for package, path in made.items()} | odd


def test_all_activities_come_from_a_little_of_a_large_apk(work):
    with Rig(work, "--no-server") as rig:
        many = {f"s{i}": f"text {i} " + "x" * 200 for i in range(20000)}
        path = apk.install(rig, "com.acme.racer", "@string/s777", {"values": many, "values-fr": many})
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr("assets/level.bin", bytes(40 << 20))
        rig.cli.run("install-agent", "-d", "adb:127.0.0.1")
        seen = []

        with peers.Peer(lambda near: peers.relay(near, peers.connect(5555, rig), seen), rig) as tap:
            (app,) = rig.cli.json("apps", "-d", f"adb:{tap.address}", "--package", "com.acme.racer")

    assert app["label"] == many["s777"]
    assert [name.removeprefix("com.acme.racer/") for name in app["activities"]] == [
        *(".Alias", ".BenchActivity", ".Main", ".Main$Replay", ".Secret", ".Unlisted", "org.engine.Player")
    ]
    assert sum(map(len, seen)) < 500_000
