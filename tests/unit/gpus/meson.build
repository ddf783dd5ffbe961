gpu_test_deps = [gpus_dep, catalog_dep]

unit_tests += {
  'gpus-metrics': {'sources': files('metrics.c', 'formulas.c'), 'dependencies': gpu_test_deps},
  'gpus-names': {'sources': files('names.c'), 'dependencies': [gpus_dep]},
}

# For tests/system/test_gpu_catalogue.py.
executable('dump-gpus', 'dump.c', 'formulas.c', dependencies: gpu_test_deps)
