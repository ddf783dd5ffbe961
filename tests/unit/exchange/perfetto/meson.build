foreach name : ['framing', 'events', 'limits', 'round-trip']
  unit_tests += {
    'exchange-perfetto-' + name: {'sources': files(name + '.c', 'traces.c'), 'dependencies': [imported_dep]},
  }
endforeach
