unit_tests += {
  'exchange-input': {'sources': files('input.c'), 'dependencies': [exchange_dep]},
  'exchange-import': {'sources': files('import.c'), 'dependencies': [exchange_dep]},
}
