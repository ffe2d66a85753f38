# tests/cli/test_stacking.py runs it.
pkg_check_modules(xcb REQUIRED IMPORTED_TARGET xcb)
add_executable(stacked_program program.c)
target_link_libraries(stacked_program PRIVATE test_app PkgConfig::xcb ${CMAKE_DL_LIBS})
