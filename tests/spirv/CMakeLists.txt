add_library(test_modules STATIC modules.c)
target_link_libraries(test_modules PUBLIC drawmeter_spirv)

add_executable(spirv_rewrite rewrite.c)
target_link_libraries(spirv_rewrite PRIVATE test_modules)
