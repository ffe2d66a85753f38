drawmeter_list_sources(sources . * sources/*)
# The tests' layer has made-up hardware in the place of this.
drawmeter_list_sources(hardware sources/oa)
list(REMOVE_ITEM sources ${hardware})
add_library(drawmeter_vulkan OBJECT ${sources})
target_link_libraries(drawmeter_vulkan PUBLIC drawmeter_session drawmeter_spirv drawmeter_tables)

include(Layer)
drawmeter_add_layer(drawmeter_layer ${PROJECT_BINARY_DIR} ${hardware})
target_link_libraries(drawmeter_layer PRIVATE drawmeter_stream_sources)

install(TARGETS drawmeter_layer LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT layer)
drawmeter_write_manifests(${CMAKE_CURRENT_BINARY_DIR}/installed ${CMAKE_INSTALL_FULL_DATADIR} ${CMAKE_INSTALL_FULL_LIBDIR})
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/installed/vulkan TYPE DATA COMPONENT layer)
