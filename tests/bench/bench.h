/* The parts of the overhead benchmark. Each alternates its sides, and prints ratios of their minima. */
#pragma once

void bench_unused(void);
void bench_recording(void);
void bench_threads(void);
void bench_frame(void);
void bench_events(void);
void bench_scale(void);
void bench_gpu_time(void);
