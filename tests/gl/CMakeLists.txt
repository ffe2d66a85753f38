pkg_check_modules(gl REQUIRED IMPORTED_TARGET gl egl)
pkg_check_modules(epoxy REQUIRED IMPORTED_TARGET epoxy)

add_library(gl_app STATIC gl_app.c)
target_link_libraries(gl_app PUBLIC PkgConfig::gl PkgConfig::cmocka Threads::Threads m)
add_library(fake_gl MODULE fake_driver.c)
set_target_properties(fake_gl PROPERTIES C_VISIBILITY_PRESET default)
add_dependencies(gl_app drawmeter_gl fake_gl)

foreach(program test_gl_counters:test_counters test_gl_extensions:test_extensions gl_program:program bench_gl:bench)
    string(REPLACE ":" ";" program ${program})
    list(POP_FRONT program target)
    add_executable(${target} ${program}.c)
    target_link_libraries(${target} PRIVATE gl_app)
endforeach()
add_executable(epoxy_program epoxy_program.c)
target_link_libraries(epoxy_program PRIVATE PkgConfig::epoxy)

set(preload LD_PRELOAD=$<TARGET_FILE:drawmeter_gl>)
if(DRAWMETER_SANITIZE)
    string(APPEND preload :$<TARGET_FILE:keep_loaded>)
endif()
set(llvmpipe LIBGL_ALWAYS_SOFTWARE=1 GALLIUM_DRIVER=llvmpipe)
drawmeter_add_test(gl.counters COMMAND test_gl_counters ENVIRONMENT ${preload} ${llvmpipe})
drawmeter_add_test(gl.extensions COMMAND test_gl_extensions ENVIRONMENT ${preload} ${llvmpipe})
drawmeter_add_test(gl.extensions.native COMMAND test_gl_extensions
    ENVIRONMENT ${preload}:$<TARGET_FILE:fake_gl> ${llvmpipe} DM_TEST_NATIVE=1
                "MESA_EXTENSION_OVERRIDE=+GL_AMD_performance_monitor +GL_INTEL_performance_query")
