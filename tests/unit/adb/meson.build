adb_test_support = files('mock-server.c', 'samples.c')

unit_tests += {
  'adb-listing': {'sources': files('test-listing.c', 'samples.c'), 'dependencies': [adb_dep]},
  'adb-transport': {'sources': files('test-transport.c'), 'dependencies': [adb_dep]},
  'adb-protocol': {'sources': files('test-protocol.c') + adb_test_support, 'dependencies': [adb_dep]},
}
