set(fakes ${PROJECT_BINARY_DIR}/tests/fakes)

add_library(test_app STATIC app.c queries.c scene.c stopwatch.c)
drawmeter_add_shaders(test_app vulkan1.0 shaders/count.comp shaders/plain.tesc shaders/plain.tese shaders/quad.frag
                      shaders/quad.vert shaders/twice.geom)
drawmeter_add_shaders(test_app spirv1.4 shaders/pair.mesh)
target_compile_definitions(test_app PUBLIC LAYER_DATA="${PROJECT_BINARY_DIR}/share" TEST_LAYER_DATA="${fakes}/share")
target_link_libraries(test_app PUBLIC drawmeter_base PkgConfig::cmocka Vulkan::Vulkan m)
target_link_options(test_app PUBLIC LINKER:--export-dynamic-symbol=faults,--export-dynamic-symbol=mock)
add_dependencies(test_app drawmeter_layer test_layer mock_driver)

foreach(name coexistence counters enumeration results sources mock_driver)
    add_executable(test_${name} test_${name}.c)
    target_link_libraries(test_${name} PRIVATE test_app)
endforeach()

add_library(test_captured STATIC captured.c)
target_link_libraries(test_captured PUBLIC test_app drawmeter_capture_file)
foreach(name capture capture_ending capture_events capture_frames capture_gaps capture_queues)
    add_executable(test_${name} test_${name}.c)
    target_link_libraries(test_${name} PRIVATE test_captured)
endforeach()

foreach(name capture capture_frames capture_gaps coexistence counters enumeration results sources)
    drawmeter_test_on_driver(${name} lavapipe ${DRAWMETER_LAVAPIPE})
    drawmeter_test_on_driver(${name} swiftshader ${DRAWMETER_SWIFTSHADER})
    drawmeter_test_on_driver(${name} lavapipe_current "${current_lavapipe}" ${current_stack})
endforeach()

drawmeter_test_on_driver(capture_events lavapipe ${DRAWMETER_LAVAPIPE})
# lavapipe's threads leak when a process ends with its device open. The mock keeps the check.
drawmeter_add_test(lavapipe.capture_ending COMMAND test_capture_ending
    ENVIRONMENT VK_ICD_FILENAMES=${DRAWMETER_LAVAPIPE} LSAN_OPTIONS=detect_leaks=0)
drawmeter_add_test(mock.capture_ending COMMAND test_capture_ending ENVIRONMENT VK_ICD_FILENAMES=${fakes}/mock_driver.json)

drawmeter_test_on_driver(mock_driver mock ${fakes}/mock_driver.json)
drawmeter_test_on_driver(capture_queues mock ${fakes}/mock_driver.json)
drawmeter_add_test(mock.mock_driver COMMAND test_mock_driver ENVIRONMENT VK_ICD_FILENAMES=${fakes}/mock_driver.json)

add_executable(test_driver_rules test_driver_rules.c)
target_link_libraries(test_driver_rules PRIVATE test_captured)
drawmeter_add_test(mock.driver_rules COMMAND test_driver_rules ENVIRONMENT VK_ICD_FILENAMES=${fakes}/mock_driver.json)

add_executable(test_capture_extensions test_capture_extensions.c)
target_link_libraries(test_capture_extensions PRIVATE test_captured)
drawmeter_test_on_driver(capture_extensions lavapipe ${DRAWMETER_LAVAPIPE})
drawmeter_test_on_driver(capture_extensions lavapipe_current "${current_lavapipe}" ${current_stack})
