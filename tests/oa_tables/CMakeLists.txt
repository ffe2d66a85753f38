add_library(test_oa_tables_support STATIC subject.c oracle.c)
target_link_libraries(test_oa_tables_support PUBLIC drawmeter_tables PkgConfig::cmocka m ${CMAKE_DL_LIBS})

function(add_oa_tables_program name source)
    add_executable(${name} ${source} imports.c)
    target_link_libraries(${name} PRIVATE test_oa_tables_support drawmeter_importers drawmeter_stream_sources)
endfunction()

foreach(name arithmetic differential evaluator postfix stored)
    add_oa_tables_program(test_oa_${name} test_${name}.c)
    drawmeter_add_test(oa_tables.${name} COMMAND test_oa_${name})
endforeach()
add_oa_tables_program(bench_oa_tables bench.c)
drawmeter_embed_imports(test_oa_stored ${CMAKE_CURRENT_SOURCE_DIR}/sample)
