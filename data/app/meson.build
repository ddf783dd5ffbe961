datadir = get_option('datadir')
po_dir = meson.project_source_root() / 'po'

desktop_file = i18n.merge_file(input: app_id + '.desktop.in', output: app_id + '.desktop', type: 'desktop',
  po_dir: po_dir, install: true, install_dir: datadir / 'applications',
)
metainfo = i18n.merge_file(input: app_id + '.metainfo.xml.in', output: app_id + '.metainfo.xml',
  po_dir: po_dir, install: true, install_dir: datadir / 'metainfo',
)
install_data(app_id + '.mime.xml', rename: app_id + '.xml', install_dir: datadir / 'mime/packages')
install_data(app_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
install_data(app_id + '-symbolic.svg', install_dir: datadir / 'icons/hicolor/symbolic/apps')
install_data(app_id + '.gschema.xml', install_dir: datadir / 'glib-2.0/schemas')

# Lets the app run from the build folder.
app_schemas = gnome.compile_schemas(depend_files: app_id + '.gschema.xml', build_by_default: true)

gnome.post_install(
  glib_compile_schemas: true,
  gtk_update_icon_cache: find_program('gtk4-update-icon-cache', 'gtk-update-icon-cache', required: false).found(),
  update_desktop_database: find_program('update-desktop-database', required: false).found(),
  update_mime_database: find_program('update-mime-database', required: false).found(),
)

validators = {
  'desktop-file': [find_program('desktop-file-validate', required: false), [desktop_file]],
  'metainfo': [find_program('appstreamcli', required: false), ['validate', '--no-net', metainfo]],
}
foreach name, validator : validators
  if get_option('tests') and validator[0].found()
    test(name, validator[0], args: validator[1])
  endif
endforeach
