add_library(drawmeter_reader STATIC files.c progress.c reader.c text.c)
target_link_libraries(drawmeter_reader PUBLIC drawmeter_base)
target_link_libraries(drawmeter PRIVATE drawmeter_reader)
