foreach name : ['clients', 'dials', 'fdinfo', 'switches']
  unit_tests += {
    'drm-' + name: {'sources': files('test-' + name + '.c', 'board.c', '../agent/fixture.c'), 'dependencies': [agent_dep]},
  }
endforeach
