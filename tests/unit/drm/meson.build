foreach name : ['switches']
  unit_tests += {
    'drm-' + name: {'sources': files('test-' + name + '.c', '../agent/fixture.c'), 'dependencies': [agent_dep]},
  }
endforeach
