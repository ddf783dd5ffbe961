exchange_sources += files(
  'events.c',
  'features.c',
  'framing.c',
  'host.c',
  'images.c',
  'kernel.c',
  'outlet.c',
  'perf-data.c',
  'records.c',
  'samples.c',
  'simpleperf-files.c',
  'simpleperf-report.c',
  'spaces.c',
  'stacks.c',
  'tasks.c',
)
exchange_sources += custom_target(input: 'simpleperf.proto', kwargs: protobuf)
