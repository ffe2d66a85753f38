include(Settings)
drawmeter_write_settings_table(${PROJECT_BINARY_DIR}/generated/settings.inc)

add_library(drawmeter_base STATIC arena.c array.c error.c hash.c log.c map.c settings.c thread.c)
target_link_libraries(drawmeter_base PUBLIC Threads::Threads)
