target_sources(drawmeter PRIVATE child.c counters.c destination.c run.c)
target_link_libraries(drawmeter PRIVATE drawmeter_capture)
