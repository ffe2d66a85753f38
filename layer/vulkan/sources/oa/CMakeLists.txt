target_sources(drawmeter_layer PRIVATE results.c snapshots.c)
