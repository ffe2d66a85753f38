# Preloaded for the kernel's side, and named as the Vulkan driver to give lavapipe an Arm identity.
add_library(fake_mali MODULE fake_driver.c fake_files.c fake_gpu.c fake_kbase.c fake_panfrost.c)
target_link_libraries(fake_mali PRIVATE ${CMAKE_DL_LIBS})
file(CONFIGURE OUTPUT fake_mali.json CONTENT
     [[{"file_format_version": "1.0.0", "ICD": {"library_path": "./libfake_mali.so", "api_version": "1.3.0"}}]])

add_executable(mali_client client.c)
target_link_libraries(mali_client PRIVATE test_app ${CMAKE_DL_LIBS})
add_dependencies(mali_client fake_mali)

add_executable(bench_mali bench.c fake_files.c fake_gpu.c fake_kbase.c fake_panfrost.c)
target_link_libraries(bench_mali PRIVATE drawmeter_stream_sources ${CMAKE_DL_LIBS})
