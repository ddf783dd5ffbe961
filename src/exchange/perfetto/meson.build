perfetto_messages = custom_target(input: 'packets.proto', kwargs: protobuf)

exchange_sources += [perfetto_messages, files(
  'annotations.c', 'clocks.c', 'counters.c', 'facts.c', 'frames.c', 'framing.c', 'legacy-events.c', 'logs.c',
  'numbers.c', 'own.c', 'reader.c', 'samples.c', 'sequences.c', 'track-events.c', 'tracks.c', 'wire.c',
  'interner.c', 'write-counters.c', 'write-samples.c', 'write-slices.c', 'write-symbols.c', 'write-tracks.c',
  'writer.c',
)]
