include(${CMAKE_CURRENT_SOURCE_DIR}/OnRadv.cmake)

# It is preloaded into programs that are not sanitized, too.
add_library(fake_amd MODULE fake_kernel.c fake_processor.c)
target_compile_options(fake_amd PRIVATE -fno-sanitize=all)
target_link_options(fake_amd PRIVATE -fno-sanitize=all)
target_link_libraries(fake_amd PRIVATE ${CMAKE_DL_LIBS})

foreach(name compiler counters)
    add_executable(test_radv_${name} test_${name}.c)
    target_link_libraries(test_radv_${name} PRIVATE test_captured ${CMAKE_DL_LIBS})
    add_dependencies(test_radv_${name} fake_amd)
    foreach(release 22 25)
        drawmeter_test_on_radv(${name} ${release} COMMAND test_radv_${name} ENVIRONMENT DM_TEST_VALIDATION=below)
    endforeach()
endforeach()

drawmeter_test_on_radv(commands 25 COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_commands.py
    ENVIRONMENT DM_TEST_BUILD=${PROJECT_BINARY_DIR} DM_TEST_SHARED=${DRAWMETER_TEST_SHARED}
        DM_TEST_SANITIZED=${DRAWMETER_SANITIZE} PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)

add_executable(test_driver_scopes test_scopes.c)
target_link_libraries(test_driver_scopes PRIVATE test_captured)
drawmeter_add_test(mock.driver_scopes COMMAND test_driver_scopes
    ENVIRONMENT VK_ICD_FILENAMES=${PROJECT_BINARY_DIR}/tests/fakes/mock_driver.json)
