target_sources(drawmeter_stream_sources PRIVATE device.c report.c tables.c)
