render_layers = [capture_dep, catalog_dep, cairo_dep, math_dep]

render_dep = declare_dependency(
  link_with: static_library('render',
    files(
      'axes.c',
      'charts.c',
      'draw.c',
      'labels.c',
      'layout.c',
      'painter.c',
      'palette.c',
      'plot.c',
      'timeline.c',
      'viewport.c',
    ),
    dependencies: render_layers,
  ),
  dependencies: render_layers,
)
