"""Takes the manual's pictures, of real recordings: a backup job, and an indexer.

    sudo /usr/bin/python3 tests/system/take_screenshots.py docs/images [capture | profile]
"""

import os
import pathlib
import subprocess
import sys
import tempfile

from support import shell, tracefs
from support.cli import Cli
from support.details import Panel
from support.gui import Gui

JOB = """#!/bin/sh
echo "Packing"
tar -cf files.tar -C /usr include
sleep 0.3
echo "Indexing"
head -c 24M files.tar | strings | sort | uniq -c | sort -rn >index.txt
sleep 0.3
echo "Compressing"
head -c 24M files.tar | xz -2 -T2 >files.tar.xz
sleep 0.3
echo "Checking"
xz -t files.tar.xz
xz -dc files.tar.xz | sha256sum
"""
INDEXER = r"""#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <pthread.h>
#include <thread>
#include <unistd.h>
#include <vector>
using namespace std;
typedef vector<string> Words;

Words split_words (const filesystem::path &path) {
  ifstream in (path);
  Words words;
  for (string word; in >> word;) words.push_back (word);
  return words;
}
size_t count_words (const Words &words) {
  map<string, int> counts;
  for (auto &word : words) counts[word]++;
  return counts.size ();
}
void sort_words (Words &words) { sort (words.begin (), words.end ()); }
void index_folder (const char *name) {
  int n = 0;
  pthread_setname_np (pthread_self (), name);
  for (auto &entry : filesystem::recursive_directory_iterator (string ("/usr/include/") + name)) {
    Words words = entry.is_regular_file () ? split_words (entry.path ()) : Words ();
    if (count_words (words) > 0) sort_words (words);
    if (++n % 60 == 0) usleep (40000);
  }
}
int main () {
  thread a (index_folder, "linux"), b (index_folder, "c++"), c (index_folder, "glib-2.0");
  a.join (), b.join (), c.join ();
}
"""


def bookmark(gui, timeline, fraction, name):
    timeline.point(fraction)
    gui.keys("ctrl+b", "n")
    with gui.dialog("Name the Bookmark"):
        gui.type(f"{name}\n")
    timeline.says(name)


def shoot(gui, timeline, fraction, name):
    gui.wait_gone("label", "Ctrl+scroll to zoom, drag to select")
    timeline.point(fraction, shell.RULER)
    gui.screenshot(name)


def take_capture(pictures, work):
    cli = Cli(work)
    (work / "backup").write_text(JOB)
    (work / "backup").chmod(0o755)
    cli.run("record", "-o", "Nightly backup.plumb", "--", "./backup")
    capture = work / "Nightly backup.plumb"
    duration_ns = cli.info(capture)["duration_ns"]
    steps = {row["text"]: row["time_ns"] / duration_ns for row in cli.report(capture, "log")}

    def select(timeline):
        start, end = steps["Compressing"], steps["Checking"]
        timeline.drag(start + (end - start) * 0.4, start + (end - start) * 0.85, shell.RULER)
        timeline.selects()

    with Gui(work, capture) as gui:
        timeline = shell.Timeline(gui)
        for name in ("Indexing", "Compressing", "Checking"):
            bookmark(gui, timeline, steps[name], name)
        select(timeline)
        shoot(gui, timeline, steps["Indexing"] / 2, "capture-light")

    with Gui(work, capture, dark=True) as gui:
        timeline = shell.Timeline(gui)
        select(timeline)
        gui.keys("f", "minus")
        shoot(gui, timeline, 0.75, "capture-dark")

    for name in ("capture-light", "capture-dark"):
        subprocess.run(["mogrify", "-strip", f"{pictures}/{name}.png"], check=True)


def take_profile(pictures, work):
    (work / "index.cpp").write_text(INDEXER)
    subprocess.run("g++ -std=c++17 -O2 -g -pthread -o index index.cpp".split(), cwd=work, check=True)
    Cli(work).run("record", "-t", "cpu", "--call-stacks", "dwarf", "-o", "Indexer.plumb", "--", "./index")

    with Gui(work, work / "Indexer.plumb") as gui:
        timeline = shell.Timeline(gui)
        Panel(gui, "Functions").choose("Flame Graph")
        timeline.drag(0.05, 0.6, shell.RULER)
        timeline.selects()
        gui.wait_gone("label", "Ctrl+scroll to zoom, drag to select")
        timeline.leave()
        gui.screenshot("profile")
    subprocess.run(["mogrify", "-strip", "-colors", "255", "+dither", f"{pictures}/profile.png"], check=True)


if __name__ == "__main__":
    os.environ["PLB_SCREENSHOTS"] = os.path.abspath(sys.argv[1])
    tracefs.hide()
    for subject in sys.argv[2:] or ("capture", "profile"):
        with tempfile.TemporaryDirectory(prefix="plumbline-pictures-") as folder:
            take = {"capture": take_capture, "profile": take_profile}[subject]
            take(os.environ["PLB_SCREENSHOTS"], pathlib.Path(folder))
