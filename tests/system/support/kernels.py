"""What the Kernel Analyzer's tests share."""

import contextlib
import pathlib
import shutil
import sys

from support import paths

SOURCE = """\
// Größe
kernel void blur(global const float *restrict in, global float *out, local int *spare, uint n)
{
  local float tile[TILE];
  tile[get_local_id(0)] = in[n];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[n];
}

kernel __attribute__((reqd_work_group_size(8, 4, 1)))
void paint(write_only image2d_t picture, constant float4 *colors)
{
  write_imagef(picture, (int2)(0, 0), colors[0]);
}
"""
OPTIONS = "-D TILE=48"
QUERY = [sys.executable, paths.SOURCE / "tests/system/support/opencl_query.py", SOURCE, OPTIONS]
BROKEN = """\
#define TWICE(x) (2 * (x) + missing)
kernel void broken(global int *out)
{
  /* é */ out[0] = nothing;
  out[1] = 1 / 0;
  out[2] = TWICE(3);
}
"""


def analyzers(scratch):
    """Returns the pids of the processes that were given a folder under `scratch` for temporary files."""
    found = []
    for folder in pathlib.Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if b"plumbline-analyzer" in (folder / "cmdline").read_bytes():
                if f"TMPDIR={scratch}".encode() in (folder / "environ").read_bytes():
                    found.append(int(folder.name))
    return found


def substitute(cli, name, program):
    """Has the host use `program`, a file or a shell's command, as the analyzer of this name."""
    folder = cli.folder / "agents"
    (folder / "layers").mkdir(parents=True)
    shutil.copy(paths.AGENTS / "plumbline-agent-x86_64", folder)
    file = folder / f"layers/{name}-plumbline-analyzer"
    if isinstance(program, str):
        file.write_text(f'#!/bin/sh\nexec {program} "$@"\n')
    else:
        shutil.copy(program, file)
    file.chmod(0o755)
    cli.env["PLUMBLINE_AGENT_DIR"] = str(folder)
