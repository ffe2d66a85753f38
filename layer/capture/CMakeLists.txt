add_library(drawmeter_capture STATIC choice.c names.c writer.c)
target_link_libraries(drawmeter_capture PUBLIC drawmeter_base)
