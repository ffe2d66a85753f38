target_sources(drawmeter PRIVATE command.c i915_recording.c oa_rows.c)
