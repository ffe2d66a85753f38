#include "base/map.h"
#include "tests/check.h"

static void it_agrees_with_an_array(void **state)
{
    enum {
        KEYS = 3000
    };
    static uintptr_t model[KEYS];
    struct dm_map map = {0};
    unsigned seed = 1;
    for (uintptr_t round = 1; round < 200000; round++) {
        uint64_t index = (uint64_t)rand_r(&seed) % KEYS, key = (index + 1) * 4096;
        assert_int_equal(dm_map_get(&map, key), model[index]);
        if (model[index])
            assert_int_equal(dm_map_remove(&map, key), model[index]);
        else
            assert_true(dm_map_insert(&map, key, round));
        model[index] = model[index] ? 0 : round;
    }
    assert_int_equal(dm_map_get(&map, 0), 0);
    dm_map_finish(&map, NULL);
}

static void *churn(void *map)
{
    for (uint64_t key = 2; key < 100000; key++) {
        dm_map_insert(map, key, key);
        if (key % 3)
            dm_map_remove(map, key);
    }
    dm_map_insert(map, UINT64_MAX, 1);
    return NULL;
}

static void a_reader_keeps_its_key_while_the_map_grows(void **state)
{
    struct dm_map map = {0};
    assert_true(dm_map_insert(&map, 1, 42));
    pthread_t writer;
    assert_int_equal(pthread_create(&writer, NULL, churn, &map), 0);
    while (!dm_map_get(&map, UINT64_MAX))
        assert_int_equal(dm_map_get(&map, 1), 42);
    pthread_join(writer, NULL);
    dm_map_finish(&map, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_an_array),
        cmocka_unit_test(a_reader_keeps_its_key_while_the_map_grows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
