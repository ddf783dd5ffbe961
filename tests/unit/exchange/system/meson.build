unit_tests += {
  'exchange-ftrace-text': {'sources': files('text.c', 'checks.c'), 'dependencies': [imported_dep]},
  'exchange-system-packets': {'sources': files('packets.c', 'checks.c', 'feed.c'), 'dependencies': [imported_dep]},
  'exchange-system-samples': {'sources': files('samples.c', 'checks.c'), 'dependencies': [imported_dep]},
  'exchange-system-scheduling': {'sources': files('scheduling.c', 'checks.c', 'feed.c'), 'dependencies': [imported_dep]},
}
