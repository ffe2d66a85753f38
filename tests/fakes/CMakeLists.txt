# The test program supplies `faults`.
add_library(failing_allocator OBJECT failing_allocator.c)
target_link_options(failing_allocator INTERFACE LINKER:--unresolved-symbols=ignore-all
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc,--wrap=realloc,--wrap=strdup,--wrap=free,--wrap=pthread_create)

drawmeter_embed_tables(trio_image.c trio_image ${CMAKE_CURRENT_SOURCE_DIR}/trio.json)
drawmeter_add_layer(test_layer ${CMAKE_CURRENT_BINARY_DIR} test_sources.c trio_image.c)
target_link_libraries(test_layer PRIVATE failing_allocator)

# The shipped libraries' own objects, linked again with that allocator.
function(drawmeter_relink target shipped)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${shipped}>)
    get_target_property(libraries ${shipped} LINK_LIBRARIES)
    target_link_libraries(${target} PRIVATE ${libraries} failing_allocator)
endfunction()
drawmeter_add_layer(relinked_layer ${CMAKE_CURRENT_BINARY_DIR}/relinked)
drawmeter_relink(relinked_layer drawmeter_layer)
add_library(relinked_gl MODULE)
drawmeter_relink(relinked_gl drawmeter_gl)
target_link_options(relinked_gl PRIVATE LINKER:-Bsymbolic-functions)

add_library(failing_layer MODULE failing_layer.c)
file(CONFIGURE OUTPUT failing/vulkan/explicit_layer.d/failing.json CONTENT
     [[{"file_format_version": "1.1.2", "layer": {"name": "VK_LAYER_DRAWMETER_failing", "type": "GLOBAL",
        "library_path": "../../../libfailing_layer.so", "api_version": "1.4.0", "implementation_version": "1",
        "description": "Fails calls on cue"}}]])

add_library(mock_driver MODULE mock_gpu.c mock_instance.c mock_objects.c)
target_link_libraries(mock_driver PRIVATE drawmeter_base)
file(CONFIGURE OUTPUT mock_driver.json CONTENT
     [[{"file_format_version": "1.0.0", "ICD": {"library_path": "./libmock_driver.so", "api_version": "1.2.0"}}]])

add_library(keep_loaded MODULE keep_loaded.c)
target_compile_options(keep_loaded PRIVATE -fno-sanitize=all)
target_link_options(keep_loaded PRIVATE -fno-sanitize=all)
