target_sources(drawmeter_stream_sources PRIVATE source.c)
