target_sources(drawmeter_stream_sources PRIVATE clock.c source.c)
