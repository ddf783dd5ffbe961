"""Where the sources, the build and the unpacked packages are."""

import os
import pathlib

SOURCE = pathlib.Path(__file__).resolve().parents[3]
BUILD = pathlib.Path(os.environ.get("PLB_BUILD_DIR", SOURCE / "_build/test")).resolve()
DEPS = pathlib.Path(os.environ.get("PLB_DEPS_DIR", SOURCE / "_build/deps")).resolve()
SHARED = SOURCE.parent / "shared"

CLI = BUILD / "src/cli/plumbline-cli"
APP = BUILD / "src/app/plumbline"
AGENTS = BUILD / "device-agent"
MAKE_CAPTURE = BUILD / "tests/bench/make-capture"
MAKE_TRACE = BUILD / "tests/bench/make-trace"
AGENT = AGENTS / "plumbline-agent-checked"
PROGRAMS = BUILD / "tests/programs"
