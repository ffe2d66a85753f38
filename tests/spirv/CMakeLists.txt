add_library(test_modules STATIC modules.c program.c program_print.c)
target_link_libraries(test_modules PUBLIC drawmeter_spirv)
target_compile_definitions(test_modules PRIVATE GLSLANG="${GLSLANG}")
foreach(tool as dis opt val)
    string(TOUPPER SPIRV_${tool} name)
    find_program(${name} spirv-${tool} REQUIRED)
    target_compile_definitions(test_modules PUBLIC ${name}="${${name}}")
endforeach()

add_library(test_runner STATIC runner.c)
target_link_libraries(test_runner PUBLIC test_modules test_app)

add_executable(spirv_rewrite rewrite.c)
target_link_libraries(spirv_rewrite PRIVATE test_modules)

add_executable(bench_spirv_rewriting bench_rewrite.c)
target_link_libraries(bench_spirv_rewriting PRIVATE test_modules m)

add_executable(test_spirv_rewriting test_spirv_rewriting.c)
add_executable(test_spirv_bad_input test_spirv_bad_input.c ../fuzz/spirv.c ../fuzz/target.c)
target_link_options(test_spirv_bad_input PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
foreach(name rewriting bad_input)
    target_link_libraries(test_spirv_${name} PRIVATE test_modules PkgConfig::cmocka)
    drawmeter_add_test(spirv.${name} COMMAND test_spirv_${name})
endforeach()

add_executable(bench_spirv_counting bench_frame.c)
target_link_libraries(bench_spirv_counting PRIVATE test_runner)

add_executable(test_spirv_counts test_spirv_counts.c)
target_link_libraries(test_spirv_counts PRIVATE test_runner)

# The layer takes no part, so one position of the validation layer is enough.
function(test_counts_on driver manifest)
    if(EXISTS "${manifest}")
        drawmeter_add_test(${driver}.spirv_counts COMMAND test_spirv_counts
            ENVIRONMENT VK_ICD_FILENAMES=${manifest} DM_TEST_VALIDATION=below ${ARGN})
    else()
        drawmeter_skip_test(${driver}.spirv_counts "this driver is not installed")
    endif()
endfunction()
test_counts_on(lavapipe ${DRAWMETER_LAVAPIPE})
test_counts_on(swiftshader ${DRAWMETER_SWIFTSHADER})
test_counts_on(lavapipe_current "${current_lavapipe}" ${current_stack})
