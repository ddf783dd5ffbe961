pprof_messages = custom_target(input: 'pprof.proto', kwargs: protobuf)
exchange_sources += [
  files('folded-export.c', 'folded-import.c', 'folded-line.c', 'pprof.c', 'tally.c'),
  pprof_messages,
]
