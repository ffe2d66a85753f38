include_guard()
find_program(GLSLANG glslangValidator REQUIRED)

# Compiles each GLSL file name.stage into name.stage.h, which defines the array name_stage.
function(drawmeter_add_shaders target environment)
    set(directory ${CMAKE_CURRENT_BINARY_DIR}/${target}_shaders)
    file(MAKE_DIRECTORY ${directory})
    foreach(shader ${ARGN})
        get_filename_component(name ${shader} NAME)
        string(MAKE_C_IDENTIFIER ${name} symbol)
        add_custom_command(OUTPUT ${directory}/${name}.h
            COMMAND ${GLSLANG} --quiet -V --target-env ${environment} --vn ${symbol} -o ${directory}/${name}.h
                    ${CMAKE_CURRENT_SOURCE_DIR}/${shader}
            DEPENDS ${shader}
            VERBATIM)
        target_sources(${target} PRIVATE ${directory}/${name}.h)
    endforeach()
    target_include_directories(${target} SYSTEM PRIVATE ${directory})
endfunction()
