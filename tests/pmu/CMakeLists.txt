# These serve tests/cli/test_pmu*.py and test_samples.py.
add_library(fake_perf MODULE fake_perf.c)
target_link_libraries(fake_perf PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(fake_perf PRIVATE -fno-sanitize=all)
target_link_options(fake_perf PRIVATE -fno-sanitize=all)

add_executable(pmu_client client.c)
target_link_libraries(pmu_client PRIVATE test_app)

add_executable(pmu_open open.c)
target_link_libraries(pmu_open PRIVATE drawmeter_stream_sources)

add_executable(test_cpu test_cpu.c fake_perf.c)
target_link_libraries(test_cpu PRIVATE drawmeter_stream_sources PkgConfig::cmocka m ${CMAKE_DL_LIBS})
drawmeter_add_test(pmu.cpu COMMAND test_cpu)

add_executable(bench_sampling bench.c)
target_link_libraries(bench_sampling PRIVATE drawmeter_stream_sources)
