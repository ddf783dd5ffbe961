example_sources = files('example.c')

unit_tests += {
  'capture-points': {'sources': files('points.c'), 'dependencies': [capture_dep]},
  'capture-model': {'sources': files('model.c') + example_sources, 'dependencies': [capture_dep]},
  'capture-recovery': {'sources': files('recovery.c') + example_sources, 'dependencies': [capture_dep]},
}
