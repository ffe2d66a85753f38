add_executable(test_capture_file test_capture_file.c)
target_link_libraries(test_capture_file PRIVATE drawmeter_capture_file PkgConfig::cmocka m)
drawmeter_add_test(capture_file.writer COMMAND test_capture_file)

add_executable(test_capture_text test_text.c ${PROJECT_SOURCE_DIR}/cli/text.c)
target_link_libraries(test_capture_text PRIVATE drawmeter_capture_file PkgConfig::cmocka m)
drawmeter_add_test(capture_file.text COMMAND test_capture_text)

add_executable(bench_export bench_export.c)
target_link_libraries(bench_export PRIVATE drawmeter_capture_file)
add_dependencies(bench_export drawmeter)

add_executable(test_capture_codings test_codings.c)
target_link_libraries(test_capture_codings PRIVATE drawmeter_capture_file PkgConfig::cmocka m)
drawmeter_add_test(capture_file.codings COMMAND test_capture_codings)
