exchange_sources += files('excerpt.c', 'excerpt-data.c', 'excerpt-samples.c', 'facts.c', 'frames.c', 'log.c', 'samples.c', 'slices.c', 'spool.c')
