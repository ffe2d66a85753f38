target_sources(drawmeter_layer PRIVATE
    chunks.c
    draws.c
    features.c
    hot_spots.c
    interposer.c
    layouts.c
    mailbox.c
    memory.c
    modules.c
    objects.c
    pipelines.c
    placeholder.c
    pushes.c
    recorder.c
    source.c
    twin.c)
target_link_libraries(drawmeter_layer PRIVATE drawmeter_spirv)
