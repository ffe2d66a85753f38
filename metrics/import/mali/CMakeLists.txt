add_library(drawmeter_import_mali STATIC database.c elements.c equations.c gator.c hwcpipe.c importer.c mesa.c table.c)
target_link_libraries(drawmeter_import_mali PUBLIC drawmeter_import_support drawmeter_tables)
target_link_libraries(drawmeter_importers INTERFACE drawmeter_import_mali)
