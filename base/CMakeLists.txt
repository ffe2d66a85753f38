include(Settings)
drawmeter_write_settings_table(${PROJECT_BINARY_DIR}/generated/settings.inc)

drawmeter_list_sources(sources .)
add_library(drawmeter_base STATIC ${sources})
target_link_libraries(drawmeter_base PUBLIC Threads::Threads)

set_source_files_properties(lock.c PROPERTIES COMPILE_DEFINITIONS DM_CHECKS_LOCKS=$<BOOL:${DRAWMETER_TESTS}>)
