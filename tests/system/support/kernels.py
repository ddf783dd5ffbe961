"""What the Kernel Analyzer's tests share. Run as a program, it asks OpenCL about SOURCE by itself."""

import contextlib
import ctypes
import json
import pathlib
import sys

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


def query():
    cl, handle, size_t = ctypes.CDLL("libOpenCL.so.1"), ctypes.c_void_p, ctypes.c_size_t
    for name in ("clCreateContext", "clCreateProgramWithSource", "clCreateKernel"):
        getattr(cl, name).restype = handle

    def get(call, kind, *arguments):
        value = kind()
        assert call(*arguments, size_t(ctypes.sizeof(value)), ctypes.byref(value), None) == 0
        return value.value

    platform, device, text = handle(), handle(), ctypes.c_char_p(SOURCE.encode())
    cl.clGetPlatformIDs(1, ctypes.byref(platform), None)
    cl.clGetDeviceIDs(platform, ctypes.c_uint64(1), 1, ctypes.byref(device), None)
    context = handle(cl.clCreateContext(None, 1, ctypes.byref(device), None, None, None))
    program = handle(cl.clCreateProgramWithSource(context, 1, ctypes.byref(text), None, None))
    assert cl.clBuildProgram(program, 0, None, OPTIONS.encode(), None, None) == 0

    figures = {
        "work_group_size": 0x11B0,
        "local_memory": 0x11B2,
        "preferred_multiple": 0x11B3,
        "private_memory": 0x11B4,
    }
    kernels = {name: handle(cl.clCreateKernel(program, name.encode(), None)) for name in ("blur", "paint")}
    return {
        "device": get(cl.clGetDeviceInfo, ctypes.c_char * 256, device, 0x102B).decode(),
        "binary_size": get(cl.clGetProgramInfo, size_t, program, 0x1165),
        "kernels": {
            name: {
                key: get(cl.clGetKernelWorkGroupInfo, size_t, kernel, device, what)
                for key, what in figures.items()
            }
            for name, kernel in kernels.items()
        },
    }


if __name__ == "__main__":
    json.dump(query(), sys.stdout)
