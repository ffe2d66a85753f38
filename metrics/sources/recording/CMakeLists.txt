# Every stream can be recorded, so this belongs with the stream module.
target_sources(drawmeter_metrics PRIVATE description.c recorder.c)
