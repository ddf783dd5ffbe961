trace_sources = [
  files('feed.c', 'offers.c', 'review.c', 'survey.c', 'system-trace.c', 'trace-config.c'),
  custom_target(input: 'tracing.proto', kwargs: protobuf),
]
