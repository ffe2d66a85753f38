add_library(drawmeter_vulkan OBJECT
    batch.c
    capture/capture.c
    capture/debug_utils.c
    capture/frames.c
    capture/identity.c
    capture/marks.c
    capture/records.c
    chain.c
    channel.c
    command_buffer.c
    commands.c
    deltas.c
    device.c
    device_request.c
    driver_counters.c
    entry.c
    execution.c
    gpu.c
    gpu_queries.c
    harvest.c
    host_memory.c
    instance.c
    pipeline.c
    profiling_lock.c
    query_commands.c
    query_pool.c
    queue.c
    range.c
    readback.c
    recording.c
    render_pass.c
    scheduler.c
    segments.c
    semaphores.c
    slots.c
    submission.c
    submit.c
    targets.c)
target_link_libraries(drawmeter_vulkan PUBLIC drawmeter_session drawmeter_tables)

include(Layer)
drawmeter_add_layer(drawmeter_layer ${PROJECT_BINARY_DIR})
target_link_libraries(drawmeter_layer PRIVATE drawmeter_stream_sources)

install(TARGETS drawmeter_layer LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT layer)
drawmeter_write_manifests(${CMAKE_CURRENT_BINARY_DIR}/installed ${CMAKE_INSTALL_FULL_DATADIR} ${CMAKE_INSTALL_FULL_LIBDIR})
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/installed/vulkan TYPE DATA COMPONENT layer)
add_subdirectory(sources)
