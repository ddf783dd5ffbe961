"""opencl_query.py SOURCE OPTIONS: what OpenCL itself says of the kernels blur and paint, as JSON."""

import ctypes
import json
import sys


def query(source, options):
    cl, handle, size_t = ctypes.CDLL("libOpenCL.so.1"), ctypes.c_void_p, ctypes.c_size_t
    for name in ("clCreateContext", "clCreateProgramWithSource", "clCreateKernel"):
        getattr(cl, name).restype = handle

    def get(call, kind, *arguments):
        value = kind()
        assert call(*arguments, size_t(ctypes.sizeof(value)), ctypes.byref(value), None) == 0
        return value.value

    platform, device, text = handle(), handle(), ctypes.c_char_p(source.encode())
    cl.clGetPlatformIDs(1, ctypes.byref(platform), None)
    cl.clGetDeviceIDs(platform, ctypes.c_uint64(1), 1, ctypes.byref(device), None)
    context = handle(cl.clCreateContext(None, 1, ctypes.byref(device), None, None, None))
    program = handle(cl.clCreateProgramWithSource(context, 1, ctypes.byref(text), None, None))
    assert cl.clBuildProgram(program, 0, None, options.encode(), None, None) == 0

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
    json.dump(query(*sys.argv[1:]), sys.stdout)
