pkg_check_modules(png REQUIRED IMPORTED_TARGET GLOBAL libpng)
pkg_check_modules(spirv_cross REQUIRED IMPORTED_TARGET GLOBAL spirv-cross-c-shared)

drawmeter_list_sources(sources . *)
add_executable(drawmeter ${sources})
target_link_libraries(drawmeter PRIVATE drawmeter_capture_file drawmeter_importers drawmeter_stream_sources
                      PkgConfig::jansson PkgConfig::png PkgConfig::spirv_cross Vulkan::Vulkan m ${CMAKE_DL_LIBS})
target_include_directories(drawmeter SYSTEM PRIVATE ${SPIRV_INCLUDE_DIR})
file(RELATIVE_PATH data_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(drawmeter PRIVATE DM_DATA_FROM_BIN="${data_from_bin}" DM_LIB_FROM_BIN="${lib_from_bin}")
set_target_properties(drawmeter PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS drawmeter COMPONENT command)
drawmeter_add_folders()
