npu_sources = files(
  'callers.c',
  'calls.c',
  'fastrpc.c',
  'hexagon.c',
  'ivpu.c',
  'qprof-clock.c',
  'qprof-line.c',
  'qprof-runner.c',
  'qprof.c',
  'rknpu.c',
  'signs.c',
)
