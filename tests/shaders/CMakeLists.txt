add_library(test_shader_rig STATIC rig.c)
drawmeter_add_shaders(test_shader_rig vulkan1.0 glsl/discard.frag glsl/feedback.vert glsl/flat.frag glsl/full.comp
                      glsl/huge.comp glsl/lit.frag glsl/lit.vert glsl/work.comp glsl/work.frag glsl/work.geom
                      glsl/work.tesc glsl/work.tese glsl/work.vert glsl/wide.comp glsl/wide.frag
                      glsl/second_set.frag glsl/box.vert glsl/tint.frag glsl/holed.frag)
drawmeter_add_shaders(test_shader_rig spirv1.4 glsl/push.rgen glsl/work.mesh glsl/work.task)
target_link_libraries(test_shader_rig PUBLIC test_app)

foreach(name shader_counts shader_limits shader_pipelines shader_sets footprints)
    add_executable(test_${name} test_${name}.c)
    target_link_libraries(test_${name} PRIVATE test_shader_rig)
    drawmeter_test_on_driver(${name} lavapipe ${DRAWMETER_LAVAPIPE})
    drawmeter_test_on_driver(${name} swiftshader ${DRAWMETER_SWIFTSHADER})
    drawmeter_test_on_driver(${name} lavapipe_current "${current_lavapipe}" ${current_stack})
endforeach()

target_sources(test_footprints PRIVATE boxes.c)
target_link_libraries(test_footprints PRIVATE test_captured)
if(EXISTS "${DRAWMETER_LAVAPIPE}")
    drawmeter_add_test(lavapipe.footprints.full COMMAND test_footprints full
        ENVIRONMENT VK_ICD_FILENAMES=${DRAWMETER_LAVAPIPE} DM_TEST_VALIDATION=below)
endif()

foreach(name bench_shader_backlog bench_shader_frame shader_scene)
    add_executable(${name} ${name}.c)
    target_link_libraries(${name} PRIVATE test_shader_rig)
endforeach()
