include(Shaders)
add_executable(per_draw_counters per_draw_counters.c scene.c)
drawmeter_add_shaders(per_draw_counters vulkan1.0 scene.vert scene.frag)
target_link_libraries(per_draw_counters PRIVATE Vulkan::Vulkan)
