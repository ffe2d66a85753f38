/* Text, numbers, frame lists and file names. */
#include "base/number.h"
#include "capture_file/frame_list.h"
#include "capture_file/paths.h"
#include "cli/text.h"
#include "tests/check.h"

#define BAD "\xef\xbf\xbd"

static char out[DM_TEXT_SIZE];

static void invalid_utf8_is_replaced(void **state)
{
    assert_string_equal(dm_text_utf8(out, "é水🙂\n"), "é水🙂\n");
    assert_string_equal(dm_text_utf8(out, "\xffz\xe6\xb0"), BAD "z" BAD BAD);
    /* Overlong, a surrogate, and past U+10FFFF. */
    assert_string_equal(dm_text_utf8(out, "\xc0\xaf"), BAD BAD);
    assert_string_equal(dm_text_utf8(out, "\xed\xa0\x80"), BAD BAD BAD);
    assert_string_equal(dm_text_utf8(out, "\xf4\x90\x80\x80"), BAD BAD BAD BAD);
}

static void a_terminal_gets_no_control_characters(void **state)
{
    assert_string_equal(dm_text_terminal(out, "\033[2J\n\r\t\x7f"), "\\x1b[2J\\n\\r\\t\\x7f");
    assert_string_equal(dm_text_terminal(out, "\xc2\x9b\xe2\x80\xa8"), "\\u009b\\u2028");
    assert_string_equal(dm_text_fit(out, "水a", 5), "水a  ");
    assert_string_equal(dm_text_fit(out, "水水水水", 6), "...水 ");
    assert_string_equal(dm_text_fit(out, "abcdef", 2), "..");
}

static void the_worst_text_fits_its_buffer(void **state)
{
    char text[2 * DM_CAPTURE_TEXT_LIMIT] = {0};
    memset(text, 1, sizeof(text) - 1);
    assert_int_equal(strlen(dm_text_terminal(out, text)), 4 * DM_CAPTURE_TEXT_LIMIT);
    assert_int_equal(strlen(dm_text_fit(out, text, 1 << 20)), DM_TEXT_SIZE - 1);
    text[0] = '\t';
    assert_int_equal(strlen(dm_text_csv(out, text)), 4 * (DM_CAPTURE_TEXT_LIMIT - 1) + 4);
}

static void numbers_read_back(void **state)
{
    assert_int_equal(dm_format_value(out, DM_TYPE_UINT64, (union dm_value){UINT64_MAX}), 20);
    assert_string_equal(out, "18446744073709551615");
    uint64_t seed = 1;
    for (int i = 0; i < 60000; i++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        union dm_value value = {seed};
        if (i % 3 == 1)
            value.real = (double)(seed >> (14 + i % 49)) / pow(10, i % 25);
        if (i % 3 == 2)
            value.real = (double)(seed >> 50) / (double)(i % 1000 - 500);
        size_t length = dm_format_value(out, DM_TYPE_FLOAT64, value);
        assert_true(isnan(value.real) ? !strcmp(out, "nan") : strtod(out, NULL) == value.real);
        assert_int_equal(length, strlen(out));
    }
}

static void frame_lists_choose_their_frames(void **state)
{
    struct dm_frame_list frames;
    struct dm_error error;
    assert_true(dm_frame_list_parse(&frames, "5, 10-12,50-", &error));
    for (uint32_t frame = 0; frame < 100; frame++)
        assert_int_equal(dm_frame_list_has(&frames, frame),
                         frame == 5 || (frame >= 10 && frame <= 12) || frame >= 50);
    assert_false(dm_frame_list_is_past(&frames, UINT32_MAX));
    assert_true(dm_frame_list_parse(&frames, "7-9,3", &error));
    assert_false(dm_frame_list_is_past(&frames, 9));
    assert_true(dm_frame_list_is_past(&frames, 10));
    assert_true(dm_frame_list_parse(&frames, "", &error));
    assert_true(dm_frame_list_has(&frames, 12345) && !dm_frame_list_is_past(&frames, 12345));

    const char *bad[] = {"x", "-5", "5,", "9-7", "1-2-3", "1 2", "4294967296", "1-4294967296", "1.5", " "};
    for (size_t i = 0; i < DM_COUNT_OF(bad); i++)
        assert_false(dm_frame_list_parse(&frames, bad[i], &error));
}

static void further_names_keep_the_extension(void **state)
{
    const char *cases[][2] = {{"a.b/c.d.e", "a.b/c.d.3.e"}, {"a.b/c", "a.b/c.3"}, {".c", ".c.3"}};
    for (size_t i = 0; i < DM_COUNT_OF(cases); i++) {
        assert_true(dm_capture_name(out, cases[i][0], 3));
        assert_string_equal(out, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(invalid_utf8_is_replaced),
        cmocka_unit_test(a_terminal_gets_no_control_characters),
        cmocka_unit_test(the_worst_text_fits_its_buffer),
        cmocka_unit_test(numbers_read_back),
        cmocka_unit_test(frame_lists_choose_their_frames),
        cmocka_unit_test(further_names_keep_the_extension),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
