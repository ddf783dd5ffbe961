foreach name, helpers : {
  'axes': [],
  'viewport': [],
  'timeline': ['scene.c'],
  'arranging': ['scene.c'],
  'groups': ['scene.c'],
  'navigating': ['scene.c'],
  'pixels': ['scene.c', 'shot.c'],
  'activity': ['scene.c', 'shot.c'],
  'lanes': ['scene.c', 'shot.c'],
}
  unit_tests += {'render-' + name: {'sources': files(name + '.c', 'font-leaks.c', helpers), 'dependencies': [render_dep]}}
endforeach
unit_tests += {'render-stored': {'sources': files('stored.c'), 'dependencies': [render_dep]}}
unit_tests += {
  'render-flame': {'sources': files('flame.c', 'font-leaks.c') + stacks_sources, 'dependencies': [render_dep]},
}
