sample_sources = files('sample.c')
stacks_sources = files('stacks.c') + tape_sources

unit_tests += {
  'analysis-function-names': {'sources': files('function-names.c'), 'dependencies': [analysis_dep]},
  'analysis-profile': {'sources': files('profile.c') + stacks_sources, 'dependencies': [analysis_dep]},
  'analysis-ranges': {'sources': files('ranges.c') + sample_sources, 'dependencies': [analysis_dep]},
  'analysis-row-order': {'sources': files('row-order.c') + sample_sources, 'dependencies': [analysis_dep]},
  'analysis-views': {'sources': files('views.c') + example_sources, 'dependencies': [analysis_dep]},
}
