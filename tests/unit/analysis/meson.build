unit_tests += {'analysis-views': {'sources': files('views.c') + example_sources, 'dependencies': [analysis_dep]}}
