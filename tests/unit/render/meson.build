unit_tests += {
  'render-axes': {'sources': files('axes.c'), 'dependencies': [render_dep]},
  'render-viewport': {'sources': files('viewport.c'), 'dependencies': [render_dep]},
  'render-timeline': {'sources': files('timeline.c', 'scene.c'), 'dependencies': [render_dep]},
  'render-pixels': {'sources': files('pixels.c', 'scene.c'), 'dependencies': [render_dep]},
}
