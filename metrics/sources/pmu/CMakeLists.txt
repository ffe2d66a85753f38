target_sources(drawmeter_stream_sources PRIVATE constraints.c discovery.c machine.c perf.c sampler.c source.c)
# The importer checks patterns too.
target_sources(drawmeter_metrics PRIVATE pattern.c)
