layer_parts += {
  'name': 'plumbline-analyzer',
  'kind': 'program',
  'sources': files('answer.c', 'compile.c', 'driver.c', 'main.c'),
  'header': 'CL/cl.h',
  'package': 'opencl-c-headers',
}
