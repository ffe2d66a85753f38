add_executable(bench_overhead main.c events.c frame.c gpu_time.c recording.c scale.c side.c unused.c)
target_link_libraries(bench_overhead PRIVATE test_app Threads::Threads)
