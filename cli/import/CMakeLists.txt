target_sources(drawmeter PRIVATE import.c storage.c)
