find_path(GL_INCLUDE_DIR GL/glcorearb.h REQUIRED)

add_library(drawmeter_gl MODULE
    amd.c amd_groups.c capabilities.c capture.c context.c functions.c hooks.c identity.c inspection.c intel.c
    intel_types.c meter.c query_names.c results.c state.c streams.c target.c window_system.c)
target_include_directories(drawmeter_gl SYSTEM PRIVATE ${GL_INCLUDE_DIR})
target_link_libraries(drawmeter_gl PRIVATE drawmeter_session drawmeter_stream_sources ${CMAKE_DL_LIBS})
target_link_options(drawmeter_gl PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete LINKER:-z,defs LINKER:--as-needed)
set_target_properties(drawmeter_gl PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# dlsym must end in a jump in every kind of build.
set_source_files_properties(functions.c PROPERTIES COMPILE_OPTIONS "-O2;-foptimize-sibling-calls")
install(TARGETS drawmeter_gl LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT layer)
