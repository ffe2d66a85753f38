target_sources(drawmeter PRIVATE document.c frames.c options.c profile.c spread.c work.c)
target_link_libraries(drawmeter PRIVATE m)
