target_sources(drawmeter_stream_sources PRIVATE
    devfreq.c dump.c kbase.c kinstr.c panfrost.c probe.c sampler.c source.c vinstr.c)
