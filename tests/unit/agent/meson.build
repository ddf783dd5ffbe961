foreach name : ['blend', 'parsers', 'sink', 'sources', 'family']
  unit_tests += {
    'agent-' + name: {'sources': files('test-' + name + '.c', 'fixture.c'), 'dependencies': [agent_dep]},
  }
endforeach
