add_library(drawmeter_metrics STATIC
    catalog.c channel.c evaluator.c evaluator_run.c planner.c program.c samples_description.c samples_writer.c
    selection.c source.c stream.c table.c timeline.c
    sensors/amdgpu.c sensors/intel.c sensors/nvml.c sensors/sensors.c sensors/sysfs.c sensors/watch.c)
target_link_libraries(drawmeter_metrics PUBLIC drawmeter_base ${CMAKE_DL_LIBS})

if(DRAWMETER_LAYER_ONLY)
    # Images have one layout on 32-bit and 64-bit machines, so a full build's compiler serves.
    if(NOT EXISTS "${DRAWMETER_TABLE_COMPILER}")
        message(FATAL_ERROR "Set DRAWMETER_TABLE_COMPILER to metrics/drawmeter_embed_tables of a full build")
    endif()
    add_executable(drawmeter_embed_tables IMPORTED)
    set_target_properties(drawmeter_embed_tables PROPERTIES IMPORTED_LOCATION ${DRAWMETER_TABLE_COMPILER})
else()
    add_library(drawmeter_compiler STATIC
        compiler/builder.c compiler/compiler.c compiler/definition.c compiler/embedding.c
        compiler/equation.c compiler/fields.c compiler/members.c compiler/text_file.c)
    target_link_libraries(drawmeter_compiler PUBLIC drawmeter_metrics PkgConfig::jansson)

    add_executable(drawmeter_embed_tables compiler/embed.c)
    target_link_libraries(drawmeter_embed_tables PRIVATE drawmeter_compiler)
endif()

# Compiles JSON definitions into `output`, a C file that defines `symbol` and `symbol`_count.
function(drawmeter_embed_tables output symbol)
    add_custom_command(OUTPUT ${output}
        COMMAND drawmeter_embed_tables ${output} ${symbol} ${ARGN}
        DEPENDS drawmeter_embed_tables ${ARGN}
        COMMENT "Compiling tables into ${output}"
        VERBATIM)
endfunction()

file(GLOB_RECURSE definitions CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/json/tables/*.json)
drawmeter_embed_tables(builtin_images.c dm_builtin_images ${definitions})
add_library(drawmeter_tables STATIC builtin.c portable.c store.c builtin_images.c)
target_link_libraries(drawmeter_tables PUBLIC drawmeter_metrics)

add_subdirectory(sources)
if(NOT DRAWMETER_LAYER_ONLY)
    add_subdirectory(import)
endif()
