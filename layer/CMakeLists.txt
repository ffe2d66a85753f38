drawmeter_list_sources(sources session)
add_library(drawmeter_session STATIC ${sources})
target_link_libraries(drawmeter_session PUBLIC drawmeter_capture_file drawmeter_metrics)
drawmeter_add_folders()
