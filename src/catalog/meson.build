catalog_deps = [format_dep, gpus_dep, gio_dep, json_dep, math_dep]

catalog_dep = declare_dependency(
  link_with: static_library('catalog',
    'config.c',
    'decimal.c',
    'definition.c',
    'expression.c',
    'files.c',
    'json.c',
    'metrics.c',
    'program.c',
    'quantity.c',
    'sampling.c',
    'template.c',
    'units.c',
    'words.c',
    template_resources,
    # So that <config.h> is the build's, not this folder's.
    implicit_include_directories: false,
    dependencies: catalog_deps,
  ),
  dependencies: catalog_deps,
)
