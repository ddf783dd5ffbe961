# The sanitizers' own threads, faults and libraries would blur what these programs measure.
plain = ['b_sanitize=none']

workload_source = files('workload.c')
workload = executable('workload', workload_source,
  dependencies: dependency('threads'),
  override_options: plain,
)
executable('deny-perf', 'deny-perf.c', override_options: plain)
