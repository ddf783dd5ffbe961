# The catalogue's text is in files that the build makes, so build before making the template.
i18n.gettext(meson.project_name(), preset: 'glib', args: [gpu_tables[0].full_path(), gpu_tables[1].full_path()])
