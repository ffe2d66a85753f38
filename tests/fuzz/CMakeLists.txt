# The command's own code. Its main() stays in the archive, since each program here has one.
add_library(fuzz_support STATIC commands.c evaluation.c target.c vendor_files.c $<TARGET_OBJECTS:drawmeter>)
add_dependencies(fuzz_support drawmeter)
target_link_libraries(fuzz_support PRIVATE $<TARGET_PROPERTY:drawmeter,LINK_LIBRARIES>
                      PUBLIC drawmeter_compiler test_modules)

set(python_environment DM_TEST_BUILD=${PROJECT_BINARY_DIR} DM_TEST_SHARED=${DRAWMETER_TEST_SHARED}
    DM_TEST_SANITIZED=${DRAWMETER_SANITIZE} PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)

foreach(name capture equation import recording settings spirv table)
    add_executable(fuzz_${name} ${name}.c)
    target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
    if(DRAWMETER_SANITIZE MATCHES fuzzer)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(fuzz_${name} PRIVATE replay.c)
    endif()
    drawmeter_add_test(fuzz.${name} ENVIRONMENT ${python_environment}
        COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/seeds.py ${name} --replay)
endforeach()

drawmeter_add_test(fuzz.limits ENVIRONMENT ${python_environment} VK_ICD_FILENAMES=${DRAWMETER_LAVAPIPE}
    COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_limits.py)
