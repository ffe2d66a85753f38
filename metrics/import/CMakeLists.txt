add_library(drawmeter_import_support STATIC csv.c merge.c xml.c)
target_link_libraries(drawmeter_import_support PUBLIC drawmeter_compiler PkgConfig::expat)

add_library(drawmeter_importers INTERFACE)
target_sources(drawmeter_importers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/import.c)
target_link_libraries(drawmeter_importers INTERFACE drawmeter_import_support drawmeter_tables)
drawmeter_add_folders()

add_executable(drawmeter_embed_imports EXCLUDE_FROM_ALL embed.c)
target_link_libraries(drawmeter_embed_imports PRIVATE drawmeter_importers)

# Imports the files under `directory` during the build, into whatever links `target`.
function(drawmeter_embed_imports target directory)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${directory}/*.xml ${directory}/*.json ${directory}/*.csv)
    if(NOT files)
        message(FATAL_ERROR "There are no vendor files (*.xml, *.json, *.csv) under ${directory}")
    endif()
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${target}_vendor_images.c)
    # The packager's own imports stay out of the build.
    add_custom_command(OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -E env XDG_DATA_HOME=${CMAKE_CURRENT_BINARY_DIR}
                $<TARGET_FILE:drawmeter_embed_imports> ${output} dm_vendor_images ${files}
        DEPENDS drawmeter_embed_imports ${files}
        COMMENT "Importing ${directory}"
        VERBATIM)
    add_custom_target(${target}_vendor_images DEPENDS ${output})
    add_dependencies(${target} ${target}_vendor_images)
    target_sources(${target} PRIVATE ${output})
endfunction()

set(DRAWMETER_VENDOR_TABLES "" CACHE PATH "A folder of vendors' counter definitions to import and embed")
if(DRAWMETER_VENDOR_TABLES)
    drawmeter_embed_imports(drawmeter_stream_sources ${DRAWMETER_VENDOR_TABLES})
endif()
