start_logic_dep = declare_dependency(
  link_with: static_library('start-logic', start_logic_sources,
    include_directories: includes,
    dependencies: [gio_dep, catalog_dep, device_dep],
  ),
  dependencies: [catalog_dep, device_dep],
)

foreach name : ['ask', 'capture-settings', 'choices', 'counter-set', 'fields']
  unit_tests += {'app-' + name: {'sources': files(name + '.c'), 'dependencies': [start_logic_dep]}}
endforeach

unit_tests += {
  'app-listing': {
    'sources': files('listing.c') + details_logic_sources + sample_sources,
    'dependencies': [adwaita_dep, analysis_dep],
  },
  'app-profile': {
    'sources': files('profile.c') + profile_logic_sources + stacks_sources,
    'dependencies': [analysis_dep],
  },
}
