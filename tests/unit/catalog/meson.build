unit_tests += {
  'catalog-config': {'sources': files('config.c'), 'dependencies': [catalog_dep]},
  'catalog-decimal': {'sources': files('decimal.c'), 'dependencies': [catalog_dep]},
  'catalog-expression': {'sources': files('expression.c'), 'dependencies': [catalog_dep]},
  'catalog-sampling': {'sources': files('sampling.c'), 'dependencies': [record_dep]},
  'catalog-templates': {'sources': files('templates.c'), 'dependencies': [catalog_dep]},
  'catalog-units': {'sources': files('units.c'), 'dependencies': [catalog_dep]},
}
