foreach(program test_scopes bench_scopes)
    add_executable(${program} ${program}.c)
    target_link_libraries(${program} PRIVATE test_app Threads::Threads)
endforeach()

drawmeter_test_on_driver(scopes lavapipe ${DRAWMETER_LAVAPIPE})
drawmeter_test_on_driver(scopes swiftshader ${DRAWMETER_SWIFTSHADER})
drawmeter_test_on_driver(scopes lavapipe_current "${current_lavapipe}" ${current_stack})
