include(${PROJECT_SOURCE_DIR}/tests/radv/OnRadv.cmake)

add_library(fake_nvml SHARED fake_nvml.c)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1 C_VISIBILITY_PRESET default)
target_compile_options(fake_nvml PRIVATE -Wno-missing-prototypes)

add_executable(test_sensors test_sensors.c)
target_link_libraries(test_sensors PRIVATE drawmeter_stream_sources PkgConfig::cmocka m)
target_compile_definitions(test_sensors PRIVATE FAKE_NVML="$<TARGET_FILE:fake_nvml>")
add_dependencies(test_sensors fake_nvml)
drawmeter_add_test(sensors.files COMMAND test_sensors)

add_executable(test_sensor_capture test_capture.c)
target_link_libraries(test_sensor_capture PRIVATE test_captured)
add_dependencies(test_sensor_capture fake_amd)
drawmeter_test_on_radv(sensors 22 COMMAND test_sensor_capture ENVIRONMENT DM_TEST_VALIDATION=below)
