find_path(GL_INCLUDE_DIR GL/glcorearb.h REQUIRED)

drawmeter_list_sources(sources . *)
add_library(drawmeter_gl MODULE ${sources})
target_include_directories(drawmeter_gl SYSTEM PRIVATE ${GL_INCLUDE_DIR})
target_link_libraries(drawmeter_gl PRIVATE drawmeter_session drawmeter_stream_sources ${CMAKE_DL_LIBS})
target_link_options(drawmeter_gl PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete LINKER:-z,defs LINKER:--as-needed)
set_target_properties(drawmeter_gl PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Thousands of two-line functions, which would otherwise take most of the build and of the library.
set_source_files_properties(loading/thunks.c PROPERTIES COMPILE_OPTIONS "-O1;-foptimize-sibling-calls;-g0;-fno-sanitize=all")
install(TARGETS drawmeter_gl LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT layer)
