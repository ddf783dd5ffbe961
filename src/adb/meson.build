adb_libraries = [
  gio_dep,
  dependency('libusb-1.0', version: '>= 1.0.25', include_type: 'system'),
  dependency('openssl', version: '>= 3.0', include_type: 'system'),
]

adb_sources = files(
  'direct.c',
  'handshake.c',
  'key.c',
  'listing.c',
  'packet.c',
  'server.c',
  'shell.c',
  'socket.c',
  'sync.c',
  'tcp.c',
  'transport.c',
  'usb.c',
  'wireless.c',
)

adb_dep = declare_dependency(
  link_with: static_library('adb', adb_sources,
    include_directories: includes,
    dependencies: adb_libraries,
  ),
  include_directories: includes,
  dependencies: adb_libraries,
)
