target_sources(drawmeter PRIVATE decoder.c)
