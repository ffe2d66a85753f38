# This folder also builds on its own, wherever it is copied. A sample whose libraries are missing is left out.
cmake_minimum_required(VERSION 3.21)
project(drawmeter_samples C)

find_package(Vulkan REQUIRED)
find_package(OpenGL COMPONENTS OpenGL EGL)
find_library(XCB_LIBRARY xcb)
if(NOT TARGET Drawmeter::scopes)
    find_package(Drawmeter)
endif()

add_library(sample_scene STATIC scene.c)
target_link_libraries(sample_scene PUBLIC Vulkan::Vulkan)
target_include_directories(sample_scene SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# An installation brings each shader compiled. Delete that header after changing the shader.
foreach(stage vert frag)
    if(NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/scene.${stage}.h)
        find_program(GLSLANG glslangValidator REQUIRED)
        add_custom_command(OUTPUT scene.${stage}.h DEPENDS scene.${stage} VERBATIM
            COMMAND ${GLSLANG} --quiet -V --vn scene_${stage} -o scene.${stage}.h ${CMAKE_CURRENT_SOURCE_DIR}/scene.${stage})
        target_sources(sample_scene PRIVATE scene.${stage}.h)
    endif()
endforeach()

add_executable(per_draw_counters per_draw_counters.c)
target_link_libraries(per_draw_counters PRIVATE sample_scene)

if(TARGET Drawmeter::scopes AND XCB_LIBRARY)
    add_executable(render_loop render_loop.c window.c)
    target_link_libraries(render_loop PRIVATE sample_scene Drawmeter::scopes ${XCB_LIBRARY})
endif()

if(OpenGL_EGL_FOUND AND OpenGL_OpenGL_FOUND)
    add_executable(gl_counters gl_counters.c)
    target_link_libraries(gl_counters PRIVATE OpenGL::EGL OpenGL::OpenGL)
endif()
