target_sources(drawmeter_layer PRIVATE list.c)
drawmeter_add_folders()
