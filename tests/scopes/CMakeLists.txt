foreach(program test_scopes bench_scopes)
    add_executable(${program} ${program}.c)
    target_link_libraries(${program} PRIVATE test_app Threads::Threads)
endforeach()

drawmeter_test_on_driver(scopes lavapipe ${DRAWMETER_LAVAPIPE})
drawmeter_test_on_driver(scopes swiftshader ${DRAWMETER_SWIFTSHADER})
drawmeter_test_on_driver(scopes lavapipe_current "${current_lavapipe}" ${current_stack})

include(${PROJECT_SOURCE_DIR}/tests/radv/OnRadv.cmake)
add_executable(test_scopes_on_radv test_on_radv.c)
target_link_libraries(test_scopes_on_radv PRIVATE test_app)
add_dependencies(test_scopes_on_radv fake_amd)
drawmeter_test_on_radv(scopes 25 COMMAND test_scopes_on_radv ENVIRONMENT DM_TEST_VALIDATION=above)
