unit_tests += {
  'format-framing': {'sources': files('framing.c'), 'dependencies': [format_dep]},
  'format-payloads': {'sources': files('payloads.c'), 'dependencies': [format_dep]},
}
