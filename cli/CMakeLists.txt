add_executable(drawmeter
    command.c
    doctor.c
    installation.c
    inventory.c
    inventory_gl.c
    inventory_vulkan.c
    list.c
    main.c
    number.c)
target_link_libraries(drawmeter PRIVATE drawmeter_importers drawmeter_stream_sources PkgConfig::jansson Vulkan::Vulkan
                      ${CMAKE_DL_LIBS})
file(RELATIVE_PATH data_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(drawmeter PRIVATE DM_DATA_FROM_BIN="${data_from_bin}" DM_LIB_FROM_BIN="${lib_from_bin}")
set_target_properties(drawmeter PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS drawmeter COMPONENT command)
drawmeter_add_folders()
