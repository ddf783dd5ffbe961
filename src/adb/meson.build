adb_dep = declare_dependency(
  link_with: static_library('adb',
    files('listing.c', 'server.c', 'shell.c', 'socket.c', 'sync.c'),
    include_directories: includes,
    dependencies: gio_dep,
  ),
  include_directories: includes,
  dependencies: gio_dep,
)
