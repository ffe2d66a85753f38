drawmeter_list_sources(sources .)
add_library(drawmeter_capture_file STATIC ${sources})
target_link_libraries(drawmeter_capture_file PUBLIC drawmeter_base)
