target_sources(drawmeter_stream_sources PRIVATE constraints.c discovery.c machine.c perf.c sampler.c source.c)
