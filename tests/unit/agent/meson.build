foreach name : ['blend', 'hmac', 'inside', 'mali', 'parsers', 'sink', 'sources', 'family', 'clusters', 'schedule', 'stacks']
  unit_tests += {
    'agent-' + name: {'sources': files('test-' + name + '.c', 'fixture.c'), 'dependencies': [agent_dep]},
  }
endforeach
