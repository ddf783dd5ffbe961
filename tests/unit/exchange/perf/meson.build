unit_tests += {
  'exchange-perf': {'sources': files('perf.c', 'made.c'), 'dependencies': [imported_dep]},
  'exchange-simpleperf': {'sources': files('simpleperf.c', 'made.c'), 'dependencies': [imported_dep]},
}
