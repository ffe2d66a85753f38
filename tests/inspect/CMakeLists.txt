add_library(test_canvas STATIC canvas.c inspected.c)
drawmeter_add_shaders(test_canvas vulkan1.0 glsl/idle.comp glsl/paint.frag glsl/paint.vert glsl/textured.frag)
target_link_libraries(test_canvas PUBLIC test_captured)

foreach(name inspect_pictures inspect_reuse inspect_state)
    add_executable(test_${name} test_${name}.c)
    target_link_libraries(test_${name} PRIVATE test_canvas)
    drawmeter_test_on_driver(${name} lavapipe ${DRAWMETER_LAVAPIPE})
    drawmeter_test_on_driver(${name} swiftshader ${DRAWMETER_SWIFTSHADER})
    drawmeter_test_on_driver(${name} lavapipe_current "${current_lavapipe}" ${current_stack})
endforeach()

add_executable(test_inspect_extensions test_inspect_extensions.c)
drawmeter_add_shaders(test_inspect_extensions spirv1.4 glsl/paint.mesh)
target_link_libraries(test_inspect_extensions PRIVATE test_canvas)
drawmeter_test_on_driver(inspect_extensions lavapipe_current "${current_lavapipe}" ${current_stack})

add_executable(test_inspect_refusals test_inspect_refusals.c)
target_link_libraries(test_inspect_refusals PRIVATE test_canvas)
drawmeter_add_test(mock.inspect_refusals COMMAND test_inspect_refusals
    ENVIRONMENT VK_ICD_FILENAMES=${PROJECT_BINARY_DIR}/tests/fakes/mock_driver.json)

add_executable(test_inspect_faults test_inspect_faults.c)
target_link_libraries(test_inspect_faults PRIVATE test_canvas sweep)
add_dependencies(test_inspect_faults failing_layer relinked_layer)
drawmeter_add_test(lavapipe.faults.inspect COMMAND test_inspect_faults
    ENVIRONMENT VK_ICD_FILENAMES=${DRAWMETER_LAVAPIPE} DM_TEST_FAULT_STEP=29)

add_executable(bench_inspect bench_inspect.c)
target_link_libraries(bench_inspect PRIVATE test_canvas)
