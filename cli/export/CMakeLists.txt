target_sources(drawmeter PRIVATE export.c perfetto.c protobuf.c rows.c trace.c)
target_link_libraries(drawmeter PRIVATE drawmeter_capture)
