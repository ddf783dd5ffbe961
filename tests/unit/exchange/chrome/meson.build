unit_tests += {
  'exchange-chrome-import': {'sources': files('import.c', 'described.c'), 'dependencies': [imported_dep]},
  'exchange-chrome-export': {'sources': files('export.c', 'described.c'), 'dependencies': [imported_dep]},
}
