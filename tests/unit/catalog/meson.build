unit_tests += {
  'catalog-config': {'sources': files('config.c'), 'dependencies': [catalog_dep]},
  'catalog-templates': {'sources': files('templates.c'), 'dependencies': [catalog_dep]},
  'catalog-units': {'sources': files('units.c'), 'dependencies': [catalog_dep]},
}
