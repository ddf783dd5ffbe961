template_resources = gnome.compile_resources('templates-resources', 'templates/templates.gresource.xml',
  source_dir: 'templates',
  c_name: 'plb_templates',
)

if adwaita_dep.found()
  subdir('app')
endif
