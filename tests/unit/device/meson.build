foreach name : ['agent-link', 'ids', 'intent', 'monitor', 'outputs', 'resources']
  unit_tests += {
    'device-' + name: {
      'sources': files('test-@0@.c'.format(name)) + adb_test_support,
      'dependencies': [device_dep],
    },
  }
endforeach
