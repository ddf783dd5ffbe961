foreach name : ['calls', 'gauges', 'qprof']
  unit_tests += {
    'npu-' + name: {'sources': files('test-' + name + '.c', '../agent/fixture.c'), 'dependencies': [agent_dep]},
  }
endforeach
