unit_tests += {
  'format-copies': {'sources': files('copies.c'), 'dependencies': [format_dep]},
  'format-file-counter': {'sources': files('file-counter.c'), 'dependencies': [format_dep]},
  'format-zip': {'sources': files('zip.c'), 'dependencies': [format_dep]},
  'format-framing': {'sources': files('framing.c'), 'dependencies': [format_dep]},
  'format-payloads': {'sources': files('payloads.c'), 'dependencies': [format_dep]},
}
