target_sources(drawmeter_stream_sources PRIVATE
    configuration.c device.c i915.c report.c sampler.c source.c tables.c unit.c xe.c)
