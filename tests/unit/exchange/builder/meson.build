unit_tests += {
  'exchange-builder': {'sources': files('builder.c'), 'dependencies': [imported_dep]},
  'exchange-put-away': {'sources': files('put-away.c'), 'dependencies': [imported_dep]},
  'exchange-pace': {'sources': files('pace.c'), 'dependencies': [imported_dep]},
  'exchange-sorter': {'sources': files('sorter.c'), 'dependencies': [exchange_dep]},
}
