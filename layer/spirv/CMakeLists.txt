find_path(SPIRV_INCLUDE_DIR spirv/unified1/spirv.h REQUIRED)

add_library(drawmeter_spirv STATIC code.c cost.c early_tests.c flush.c footprint.c instrument.c memory.c module.c
            opcodes.c plan.c push_block.c sites.c writer.c)
target_include_directories(drawmeter_spirv SYSTEM PUBLIC ${SPIRV_INCLUDE_DIR})
target_link_libraries(drawmeter_spirv PUBLIC drawmeter_base)
