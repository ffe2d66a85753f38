set(cache $ENV{XDG_CACHE_HOME})
if(NOT cache)
    set(cache $ENV{HOME}/.cache)
endif()
set(DRAWMETER_BACKPORTED_ANV ${cache}/drawmeter/anv/icd.json CACHE FILEPATH "Mesa 25.0's ANV, from scripts/fetch_anv")
set(DRAWMETER_ANV /usr/share/vulkan/icd.d/intel_icd.${CMAKE_SYSTEM_PROCESSOR}.json CACHE FILEPATH "Mesa 22.3's ANV")

add_library(fake_intel SHARED fake_batches.c fake_i915.c fake_system.c fake_unit.c fake_xe.c)
foreach(name anv stream)
    add_executable(test_oa_${name} test_${name}.c)
    target_link_libraries(test_oa_${name} PRIVATE fake_intel)
endforeach()
target_link_libraries(test_oa_anv PRIVATE test_captured)
target_link_libraries(test_oa_stream PRIVATE drawmeter_stream_sources PkgConfig::cmocka m)

add_executable(test_oa_results test_results.c ${PROJECT_SOURCE_DIR}/layer/vulkan/sources/oa/results.c)
target_link_libraries(test_oa_results PRIVATE drawmeter_stream_sources PkgConfig::cmocka)
drawmeter_add_test(oa.results COMMAND test_oa_results)

set(imports XDG_DATA_HOME=${CMAKE_CURRENT_BINARY_DIR}/data)
set(vendor ${DRAWMETER_TEST_SHARED}/data/intel)
if(EXISTS ${vendor})
    drawmeter_add_test(oa.import ENVIRONMENT ${imports}
        COMMAND drawmeter import ${vendor}/igt-i915/oa-tglgt2.xml ${vendor}/igt-xe/oa-lnl.xml)
    set_tests_properties(oa.import PROPERTIES FIXTURES_SETUP oa_imports)
endif()

foreach(kernel i915 xe)
    drawmeter_add_test(oa.stream.${kernel} COMMAND test_oa_stream ${kernel} ENVIRONMENT ${imports})
    set_tests_properties(oa.stream.${kernel} PROPERTIES FIXTURES_REQUIRED oa_imports)
endforeach()

function(test_on_anv name manifest route reason)
    if(NOT EXISTS ${manifest})
        drawmeter_skip_test(oa.${name} "${reason}")
        return()
    endif()
    drawmeter_add_test(oa.${name} COMMAND test_oa_anv ${route}
        ENVIRONMENT ${imports} VK_ICD_FILENAMES=${manifest} MESA_SHADER_CACHE_DISABLE=true)
    set_tests_properties(oa.${name} PROPERTIES FIXTURES_REQUIRED oa_imports)
endfunction()

test_on_anv(anv_25 ${DRAWMETER_BACKPORTED_ANV} snapshot "scripts/fetch_anv has not unpacked ANV from backports")
test_on_anv(anv_22 ${DRAWMETER_ANV} stream "ANV is not installed")

# From scripts/fetch_current_anv. It needs its own C library, and so its own dynamic loader.
set(current ${cache}/drawmeter/anv-current)
if(EXISTS ${current}/icd.json AND NOT DRAWMETER_SANITIZE)
    drawmeter_add_test(oa.anv_current
        COMMAND ${current}/ld-linux-x86-64.so.2 --library-path ${current} $<TARGET_FILE:test_oa_anv> snapshot
        ENVIRONMENT ${imports} VK_ICD_FILENAMES=${current}/icd.json MESA_SHADER_CACHE_DISABLE=true)
    set_tests_properties(oa.anv_current PROPERTIES FIXTURES_REQUIRED oa_imports)
endif()

drawmeter_add_test(oa.commands COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_commands.py
    ENVIRONMENT DM_TEST_BUILD=${PROJECT_BINARY_DIR} DM_TEST_SHARED=${DRAWMETER_TEST_SHARED}
        DM_TEST_SANITIZED=${DRAWMETER_SANITIZE} DM_TEST_ANV=${DRAWMETER_BACKPORTED_ANV}
        PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
