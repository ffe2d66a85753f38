include_guard()
include(Settings)

# Writes both manifests under `output`/vulkan. They name the library by a relative path, so an
# installation can be moved.
function(drawmeter_write_manifests output data_directory library_directory)
    file(RELATIVE_PATH library_path ${data_directory}/vulkan/explicit_layer.d
         ${library_directory}/libVkLayer_DRAWMETER_perf.so)
    math(EXPR library_arch "${CMAKE_SIZEOF_VOID_P} * 8")
    file(STRINGS ${PROJECT_SOURCE_DIR}/layer/vulkan/core/generated/commands.inc notice LIMIT_COUNT 1)
    string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" api_version "${notice}")
    file(READ ${PROJECT_SOURCE_DIR}/json/settings.json settings)
    # A second architecture's manifests lie beside the first's, and the loader chooses by library_arch.
    set(suffix "")
    if(DRAWMETER_LAYER_ONLY)
        set(suffix _${library_arch})
    endif()

    set(layer_name VK_LAYER_DRAWMETER_perf)
    # Only here: loader 1.3.239 offers an implicit layer's extension to every program, then refuses it as unknown.
    set(particulars [=[

    "instance_extensions": [{"name": "VK_EXT_layer_settings", "spec_version": "2"}],]=])
    configure_file(${PROJECT_SOURCE_DIR}/json/layer.json.in
                   ${output}/vulkan/explicit_layer.d/VkLayer_DRAWMETER_perf${suffix}.json @ONLY)
    set(layer_name VK_LAYER_DRAWMETER_perf_implicit)
    set(particulars [=[

    "enable_environment": {"DRAWMETER": "1"},
    "disable_environment": {"DRAWMETER_DISABLE": "1"},]=])
    configure_file(${PROJECT_SOURCE_DIR}/json/layer.json.in
                   ${output}/vulkan/implicit_layer.d/VkLayer_DRAWMETER_perf_implicit${suffix}.json @ONLY)
endfunction()

# Builds the layer, with the given source lists, into `prefix`/lib and `prefix`/share.
function(drawmeter_add_layer target prefix)
    add_library(${target} MODULE ${ARGN})
    target_link_libraries(${target} PRIVATE drawmeter_vulkan)
    set(exports ${PROJECT_SOURCE_DIR}/layer/vulkan/exports.map)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME VkLayer_DRAWMETER_perf
                          LIBRARY_OUTPUT_DIRECTORY ${prefix}/lib LINK_DEPENDS ${exports})
    # nodelete: a warning stays said once across instances, and a thread never outlives its code.
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic-functions
                        LINKER:-z,nodelete LINKER:-z,defs LINKER:--as-needed)
    drawmeter_write_manifests(${prefix}/share ${prefix}/share ${prefix}/lib)
endfunction()
