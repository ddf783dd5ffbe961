template_resources = gnome.compile_resources('templates-resources', 'templates/templates.gresource.xml',
  source_dir: 'templates',
  c_name: 'plb_templates',
)

install_data('70-plumbline.rules', install_dir: 'lib/udev/rules.d')

if adwaita_dep.found()
  subdir('app')
endif
