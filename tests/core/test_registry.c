#include "layer/vulkan/core/chain.h"
#include "tests/check.h"

/* The build lists every structure that both the generated table and the installed headers have. */
static void structure_sizes_equal_the_compilers(void **state)
{
    unsigned compared = 0;
#define SHARED_STRUCTURE(type, name) \
    compared++; \
    assert_int_equal(dm_structure_size((VkStructureType)(type)), sizeof(name));
#include "shared_structures.inc"
    assert_true(compared > 250);
    assert_int_equal(dm_structure_size((VkStructureType)1999999000), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(structure_sizes_equal_the_compilers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
