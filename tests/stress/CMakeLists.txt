set(fakes ${PROJECT_BINARY_DIR}/tests/fakes)
set(mock ${fakes}/mock_driver.json)

add_library(stress STATIC check.c model.c passes.c stream.c unit.c)
target_link_libraries(stress PUBLIC test_captured)
add_library(sweep STATIC sweep.c)
target_link_libraries(sweep PUBLIC PkgConfig::cmocka)

foreach(name faults gl_faults streams threads)
    add_executable(test_${name} test_${name}.c)
    target_link_libraries(test_${name} PRIVATE stress)
endforeach()
target_link_libraries(test_faults PRIVATE sweep)
target_link_libraries(test_gl_faults PRIVATE sweep gl_app)
add_dependencies(stress failing_layer relinked_layer)
add_dependencies(test_gl_faults relinked_gl)

# Validation is slow under a sanitizer, and would see nothing new there.
if(DRAWMETER_SANITIZE)
    drawmeter_add_test(mock.streams COMMAND test_streams ENVIRONMENT VK_ICD_FILENAMES=${mock} DM_TEST_SEEDS=40)
    drawmeter_add_test(lavapipe.streams COMMAND test_streams ENVIRONMENT VK_ICD_FILENAMES=${DRAWMETER_LAVAPIPE})
else()
    drawmeter_add_test(mock.streams COMMAND test_streams ENVIRONMENT VK_ICD_FILENAMES=${mock} DM_TEST_SEEDS=200)
    drawmeter_test_on_driver(streams lavapipe ${DRAWMETER_LAVAPIPE})
    drawmeter_test_on_driver(streams swiftshader ${DRAWMETER_SWIFTSHADER})
    drawmeter_test_on_driver(streams lavapipe_current "${current_lavapipe}" ${current_stack})
endif()

# Each fault takes a process, so the slower scenarios try only a sample. So do all under a sanitizer.
function(drawmeter_sweep name manifest filter step sanitized_step)
    if(DRAWMETER_SANITIZE)
        set(step ${sanitized_step})
    endif()
    drawmeter_add_test(${name} COMMAND test_faults ${filter} ENVIRONMENT VK_ICD_FILENAMES=${manifest} DM_TEST_FAULT_STEP=${step})
endfunction()
drawmeter_sweep(mock.faults ${mock} mock_* 1 13)
drawmeter_sweep(mock.faults.capture ${mock} capture_* 5 43)
drawmeter_sweep(lavapipe.faults.shaders ${DRAWMETER_LAVAPIPE} lavapipe_* 41 199)

set(gl_environment LD_PRELOAD=$<TARGET_FILE:relinked_gl> DM_TEST_FAULT_STEP=5)
if(DRAWMETER_SANITIZE)
    set(gl_environment LD_PRELOAD=$<TARGET_FILE:relinked_gl>:$<TARGET_FILE:keep_loaded> DM_TEST_FAULT_STEP=59)
    set(fewer_lifetimes DM_TEST_LIFETIMES=50)
endif()
drawmeter_add_test(gl.faults COMMAND test_gl_faults
    ENVIRONMENT ${gl_environment} LIBGL_ALWAYS_SOFTWARE=1 GALLIUM_DRIVER=llvmpipe)
drawmeter_add_test(mock.threads COMMAND test_threads ENVIRONMENT VK_ICD_FILENAMES=${mock} ${fewer_lifetimes}
    TSAN_OPTIONS=halt_on_error=1:atexit_sleep_ms=0:suppressions=${PROJECT_SOURCE_DIR}/tests/races.supp)
add_dependencies(test_threads keep_loaded)
