foreach name : ['answer', 'build-log']
  unit_tests += {'kernels-' + name: {'sources': files(name + '.c'), 'dependencies': [kernels_dep]}}
endforeach
