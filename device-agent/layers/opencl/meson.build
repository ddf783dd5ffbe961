layer_parts += {
  'name': 'libplumbline-opencl.so',
  'kind': 'library',
  'sources': files(
    'builds.c',
    'calls.c',
    'clock.c',
    'commands.c',
    'driver.c',
    'kernels.c',
    'lookup.c',
    'queues.c',
    'slices.c',
    'transfers.c',
  ),
  'header': 'CL/cl_layer.h',
  'package': 'opencl-c-headers',
}
