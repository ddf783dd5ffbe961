example_sources = files('example.c')
tape_sources = files('tape.c')

unit_tests += {
  'capture-summaries': {'sources': files('summaries.c') + tape_sources, 'dependencies': [capture_dep]},
  'capture-lanes': {'sources': files('lanes.c') + tape_sources, 'dependencies': [capture_dep]},
  'capture-index': {'sources': files('index.c') + tape_sources + example_sources, 'dependencies': [capture_dep]},
  'capture-samples': {'sources': files('samples.c') + tape_sources, 'dependencies': [capture_dep]},
  'capture-symbol-table': {'sources': files('symbol-table.c'), 'dependencies': [capture_dep]},
  'capture-points': {'sources': files('points.c'), 'dependencies': [capture_dep]},
  'capture-model': {'sources': files('model.c') + example_sources, 'dependencies': [capture_dep]},
  'capture-recovery': {'sources': files('recovery.c') + example_sources, 'dependencies': [capture_dep]},
}
