include(Layer)
include(Shaders)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(DRAWMETER_LAVAPIPE /usr/share/vulkan/icd.d/lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json CACHE FILEPATH "lavapipe's manifest")
set(DRAWMETER_SWIFTSHADER /usr/lib/chromium/vk_swiftshader_icd.json CACHE FILEPATH "SwiftShader's manifest")
set(DRAWMETER_CONDA_PREFIX "" CACHE PATH "An environment with a current lavapipe, loader and validation layer")

set(DRAWMETER_TEST_SHARED ${PROJECT_SOURCE_DIR}/../shared CACHE PATH
    "Vendor files that are not part of the project: data/ and expected/")

add_compile_definitions(SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}" BUILD_DIRECTORY="${PROJECT_BINARY_DIR}"
                        SHARED_DIRECTORY="${DRAWMETER_TEST_SHARED}")
# Tests fill Vulkan structures by position, and leave the rest zero.
add_compile_options(-Wno-missing-field-initializers -Wno-missing-braces)

set(test_environment XDG_DATA_HOME=${CMAKE_CURRENT_BINARY_DIR}/no-user-data XDG_RUNTIME_DIR=${CMAKE_CURRENT_BINARY_DIR}
    NODEVICE_SELECT=1)
if(DRAWMETER_SANITIZE)
    # GCC 12's leak checker misreads some blocks of thread-local storage in opened libraries, and crashes on them.
    list(APPEND test_environment LD_PRELOAD=${CMAKE_CURRENT_BINARY_DIR}/fakes/libkeep_loaded.so
         ASAN_OPTIONS=verify_asan_link_order=0:intercept_tls_get_addr=0
         LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp:print_suppressions=0)
endif()

# drawmeter_add_test(name COMMAND ... [ENVIRONMENT ...])
function(drawmeter_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" "COMMAND;ENVIRONMENT")
    add_test(NAME ${name} COMMAND ${test_COMMAND})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${test_environment};${test_ENVIRONMENT}")
endfunction()

function(drawmeter_skip_test name reason)
    drawmeter_add_test(${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${name}: ${reason}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
endfunction()

# Two releases of Mesa that share a shader cache resize its index under each other, and die of SIGBUS.
set(current_stack LD_LIBRARY_PATH=${DRAWMETER_CONDA_PREFIX}/lib DM_TEST_VALIDATION_IS_CURRENT=1
    DM_TEST_SYSTEM_DATA=${DRAWMETER_CONDA_PREFIX}/share MESA_SHADER_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/current-cache)
file(GLOB current_lavapipe ${DRAWMETER_CONDA_PREFIX}/share/vulkan/icd.d/lvp_icd.*.json)

# Runs a test program on one driver, with validation above the layer and below it.
function(drawmeter_test_on_driver program driver manifest)
    if(NOT EXISTS "${manifest}")
        drawmeter_skip_test(${driver}.${program} "this driver is not installed")
        return()
    endif()
    foreach(position above below)
        drawmeter_add_test(${driver}.${program}.${position} COMMAND test_${program}
            ENVIRONMENT VK_ICD_FILENAMES=${manifest} DM_TEST_VALIDATION=${position} ${ARGN})
    endforeach()
endfunction()

drawmeter_add_folders()

