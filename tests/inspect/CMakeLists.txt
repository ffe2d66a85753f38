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

add_executable(bench_inspect bench_inspect.c)
target_link_libraries(bench_inspect PRIVATE test_canvas)
