add_library(drawmeter_import_pmu STATIC event.c expression.c importer.c mapfile.c metric.c table.c)
target_link_libraries(drawmeter_import_pmu PUBLIC drawmeter_import_support drawmeter_tables)
target_link_libraries(drawmeter_importers INTERFACE drawmeter_import_pmu)
