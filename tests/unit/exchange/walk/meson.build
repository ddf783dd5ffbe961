random_capture_sources = files('random-capture.c') + tape_sources

unit_tests += {
  'exchange-walk': {'sources': files('walk.c') + random_capture_sources, 'dependencies': [exchange_dep]},
  'exchange-excerpt': {'sources': files('excerpt.c') + random_capture_sources, 'dependencies': [exchange_dep]},
}
