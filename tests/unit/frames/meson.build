foreach name : ['dumps', 'follower']
  unit_tests += {
    'frames-' + name: {'sources': files('test-' + name + '.c', '../agent/fixture.c'), 'dependencies': [agent_dep]},
  }
endforeach
foreach name : ['views', 'gpu-timeline', 'chart']
  unit_tests += {
    'frames-' + name: {
      'sources': files('test-' + name + '.c', 'game.c', '../render/scene.c', '../render/shot.c', '../render/font-leaks.c'),
      'dependencies': [render_dep],
    },
  }
endforeach
