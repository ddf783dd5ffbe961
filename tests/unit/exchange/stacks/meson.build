unit_tests += {
  'exchange-batches': {'sources': [files('batches.c'), pprof_messages[1]], 'dependencies': [imported_dep, protobuf_dep]},
  'exchange-folded': {'sources': files('folded.c'), 'dependencies': [imported_dep]},
}
