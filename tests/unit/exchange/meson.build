imported_dep = declare_dependency(
  link_with: static_library('test-imported', 'imported.c', dependencies: [gio_dep, exchange_dep]),
  dependencies: exchange_dep,
)

unit_tests += {
  'exchange-csv': {'sources': files('csv.c', 'sample.c'), 'dependencies': [exchange_dep]},
  'exchange-derived': {'sources': files('derived.c', 'sample.c'), 'dependencies': [exchange_dep]},
}

foreach part : ['builder', 'front', 'walk', 'chrome', 'perf', 'perfetto', 'stacks', 'system']
  subdir(part)
endforeach
