drawmeter_embed_tables(trio_image.c trio_image ${CMAKE_CURRENT_SOURCE_DIR}/trio.json)
drawmeter_add_layer(test_layer ${CMAKE_CURRENT_BINARY_DIR} test_sources.c failing_allocator.c trio_image.c)
target_link_options(test_layer PRIVATE LINKER:-z,undefs
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc,--wrap=realloc,--wrap=free)

add_library(mock_driver MODULE mock_gpu.c mock_instance.c mock_objects.c)
target_link_libraries(mock_driver PRIVATE drawmeter_base)
file(CONFIGURE OUTPUT mock_driver.json CONTENT
     [[{"file_format_version": "1.0.0", "ICD": {"library_path": "./libmock_driver.so", "api_version": "1.2.0"}}]])

add_library(keep_loaded MODULE keep_loaded.c)
target_compile_options(keep_loaded PRIVATE -fno-sanitize=all)
target_link_options(keep_loaded PRIVATE -fno-sanitize=all)
