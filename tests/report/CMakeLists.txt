add_executable(bench_report bench_report.c)
target_link_libraries(bench_report PRIVATE drawmeter_capture_file)
add_dependencies(bench_report drawmeter)

add_library(test_reported STATIC reported.c)
target_link_libraries(test_reported PUBLIC test_captured)
add_dependencies(test_reported drawmeter)

add_executable(test_findings test_findings.c)
drawmeter_add_shaders(test_findings vulkan1.0 grid.frag grid.vert)
target_link_libraries(test_findings PRIVATE test_reported)
drawmeter_test_on_driver(findings lavapipe ${DRAWMETER_LAVAPIPE})
drawmeter_test_on_driver(findings swiftshader ${DRAWMETER_SWIFTSHADER})
drawmeter_test_on_driver(findings lavapipe_current "${current_lavapipe}" ${current_stack})

add_executable(test_stutters test_stutters.c)
target_link_libraries(test_stutters PRIVATE test_reported)
drawmeter_add_test(lavapipe.stutters COMMAND test_stutters ENVIRONMENT VK_ICD_FILENAMES=${DRAWMETER_LAVAPIPE})
