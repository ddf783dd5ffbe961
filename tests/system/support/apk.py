"""APKs for the stand-in Android, built by the SDK's own packers."""

import pathlib
import shutil
import subprocess
import tempfile

import pytest

FRAMEWORK = pathlib.Path("/usr/share/android-framework-res/framework-res.apk")
MANIFEST = """<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="{package}">
<uses-sdk android:minSdkVersion="24"/>
<application android:label="{label}">
  <activity android:name=".Main" android:label="Not the app's">
    <meta-data android:name="a" android:value="b"/>
  </activity>
  <activity android:name="Unlisted"/>
  <activity android:name="{package}.Secret" android:exported="false"/>
  <activity android:name="org.engine.Player"/>
  <activity-alias android:name=".Alias" android:targetActivity=".Main"/>
  <service android:name=".Sync"/>
</application></manifest>"""


def path_of(rig, package):
    path = rig.root / f"data/app/~~Zm9v==/{package}-YmFy==/base.apk"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def install(rig, package, label, strings=None, packer="aapt2"):
    """strings maps a folder of resources, such as "values-de", to its names and texts. Returns the path."""
    if not (FRAMEWORK.exists() and shutil.which(packer)):
        pytest.skip("needs aapt and android-framework-res, which build-aux/test installs")
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        (folder / "AndroidManifest.xml").write_text(MANIFEST.format(package=package, label=label))
        for kind, texts in (strings or {"values": {"unused": "x"}}).items():
            (folder / "res" / kind).mkdir(parents=True)
            items = "".join(f'<string name="{key}">{text}</string>' for key, text in texts.items())
            (folder / "res" / kind / "strings.xml").write_text(f"<resources>{items}</resources>")
        commands = {
            "aapt": ["package -M AndroidManifest.xml -S res -F a.apk -I " + str(FRAMEWORK)],
            "aapt2": [
                "compile --dir res -o r.zip",
                f"link --manifest AndroidManifest.xml -o a.apk r.zip -I {FRAMEWORK}",
            ],
        }
        for command in commands[packer]:
            subprocess.run([packer, *command.split()], cwd=folder, check=True)
        return shutil.copy(folder / "a.apk", path_of(rig, package))
