synthesis_sources = files('synthesis.c')
foreach name : ['make-capture', 'replay-agent']
  executable(name, name + '.c', synthesis_sources, include_directories: test_includes, dependencies: capture_dep)
endforeach
executable('make-trace', 'make-trace.c', include_directories: test_includes, dependencies: capture_dep)
executable('bench-open', 'bench-open.c', dependencies: capture_dep)
executable('bench-flame', 'bench-flame.c', dependencies: render_dep)
executable('bench-frame', 'bench-frame.c', dependencies: render_dep)
executable('bench-frame-times', 'bench-frame-times.c', '../unit/frames/game.c', '../unit/render/scene.c',
  include_directories: test_includes,
  dependencies: render_dep,
)

foreach name : ['bare-loop', 'bare-mali']
  executable(name, name + '.c', override_options: ['b_sanitize=none', 'optimization=2'])
endforeach

if adwaita_dep.found()
  executable('bench-tables', 'bench-tables.c', synthesis_sources, table_view_sources,
    files('../../src/app/library/chooser.c', '../../src/app/widgets.c'),
    include_directories: test_includes,
    dependencies: [adwaita_dep, analysis_dep, exchange_dep],
  )
endif

executable('bench-annotate', 'bench-annotate.c',
  include_directories: annotate_includes,
  override_options: ['b_sanitize=none', 'optimization=2'],
)
