target_sources(drawmeter PRIVATE recent.c screen.c top.c)
