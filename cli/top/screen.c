#include "cli/top/screen.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/capture/text.h"
#include "cli/command.h"

enum {
    HEADING_LINES = 4,
    NUMBER_WIDTH = 9,
    LEAST_NAME_WIDTH = 30
};

struct ranked {
    double value;
    const struct dm_top_row *row;
};

static int by_value(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (a->value != b->value)
        return a->value > b->value ? -1 : 1;
    return a->row < b->row ? -1 : a->row > b->row;
}

static void print_line(const struct dm_screen *screen, const char *text)
{
    char shown[DM_TEXT_SIZE];
    if (dm_text_width(dm_text_terminal(shown, text)) > screen->width)
        dm_text_fit(shown, text, screen->width);
    printf("%s%s", shown, screen->line_end);
}

static void print_summary(const struct dm_screen *screen, const struct dm_recent *recent)
{
    const struct dm_top_window *window = dm_recent_window(recent);
    char line[512], gpu[64] = "";
    snprintf(line, sizeof(line), "%.100s on %.100s: %s", dm_reader_fact(recent->reader, "program"),
             dm_reader_fact(recent->reader, "device"), screen->state);
    print_line(screen, line);
    if (!window->frames) {
        print_line(screen, "No whole frame has been captured.");
        return;
    }
    double per_frame = 1e-6 / window->frames;
    if (window->gpu_time)
        snprintf(gpu, sizeof(gpu), ", GPU %.2f ms", (double)window->gpu_time * per_frame);
    snprintf(line, sizeof(line), "Frames %u-%u: %.1f fps, %.2f ms (slowest %.2f)%s", window->first,
             window->last, 1e3 / ((double)window->time * per_frame), (double)window->time * per_frame,
             (double)window->slowest * 1e-6, gpu);
    print_line(screen, line);
    print_line(screen, "");
}

static const char *column_id(const struct dm_recent *recent, uint32_t column)
{
    return dm_reader_text(recent->reader, recent->columns[column]->id);
}

/* With room for the mark of the sorted column. */
static int column_width(const struct dm_recent *recent, uint32_t column)
{
    return (int)DM_MAX(NUMBER_WIDTH, strnlen(column_id(recent, column), 24) + 1);
}

static void print_number(int width, double value, enum dm_unit unit)
{
    static const char *const times[] = {" ns", " us", " ms", " s"}, *const sizes[] = {"", " k", " M", " G"};
    bool is_time = unit == DM_UNIT_NANOSECONDS;
    size_t scale = 0;
    for (; scale < 3 && value >= (is_time || scale ? 1e3 : 1e6); scale++)
        value /= 1e3;
    char text[32] = "-";
    if (!isnan(value))
        snprintf(text, sizeof(text), "%.*g%s", value >= 1e3 ? 6 : 4, value, (is_time ? times : sizes)[scale]);
    printf(" %*s", width, text);
}

static void print_name(const struct dm_recent *recent, const struct dm_top_key *key, size_t width)
{
    uint32_t place = key->label ? key->label : key->pass_name;
    const char *name = dm_reader_text(recent->reader, key->name);
    const char *pipeline = dm_reader_text(recent->reader, key->pipeline);
    /* The last shader's hash, cut short, tells unnamed pipelines apart. */
    const char *last_shader = strrchr(pipeline, '=');
    int length = 200;
    if (last_shader && strlen(last_shader) == 17) {
        while (last_shader > pipeline && last_shader[-1] != ' ')
            last_shader--;
        pipeline = last_shader;
        length = (int)strlen(pipeline) - 10;
    }
    char text[1024], shown[DM_TEXT_SIZE];
    bool has_place = place && place != key->name;
    snprintf(text, sizeof(text), "%.400s%s%.200s%s%.*s",
             has_place ? dm_reader_text(recent->reader, place) : "", has_place ? " " : "",
             strncmp(name, "vkCmd", 5) ? name : name + 5, *pipeline ? " " : "", length, pipeline);
    fputs(dm_text_fit(shown, text, width), stdout);
}

/* Columns that do not fit are left out: from the right, or from the left to reach the sorted one. */
static int lay_out(const struct dm_screen *screen, const struct dm_recent *recent, uint32_t *first,
                   uint32_t *end)
{
    int name_width = (int)screen->width - NUMBER_WIDTH - 1;
    for (*first = *end = 0; *end < recent->column_count; ++*end) {
        int width = column_width(recent, *end) + 1;
        if (*end > screen->sorted_by && name_width - width < LEAST_NAME_WIDTH)
            break;
        for (name_width -= width; name_width < LEAST_NAME_WIDTH && *first < *end; ++*first)
            name_width += column_width(recent, *first) + 1;
    }
    return DM_MAX(name_width, 4);
}

void dm_screen_print(const struct dm_screen *screen, const struct dm_recent *recent)
{
    const struct dm_top_window *window = dm_recent_window(recent);
    print_summary(screen, recent);
    if (!window->frames)
        return;

    uint32_t first, end;
    int name_width = lay_out(screen, recent, &first, &end);
    printf("%-*.*s %*s", name_width, name_width, "Per frame", NUMBER_WIDTH, "records");
    for (uint32_t i = first; i < end; i++) {
        char text[DM_TEXT_LIMIT + 2], shown[DM_TEXT_SIZE];
        int width = column_width(recent, i);
        snprintf(text, sizeof(text), "%*s%.*s", DM_MAX(1, width - (int)strlen(column_id(recent, i))),
                 i == screen->sorted_by ? "*" : "", DM_TEXT_LIMIT, column_id(recent, i));
        printf(" %s", dm_text_fit(shown, text, (size_t)width));
    }
    fputs(screen->line_end, stdout);

    uint32_t count = window->rows.list.count;
    struct ranked *ranking = dm_cli_need(calloc(count, sizeof(*ranking)));
    for (uint32_t i = 0; i < count; i++) {
        const struct dm_top_row *row = &window->rows.list.items[i];
        double value = end ? dm_recent_value(recent, row, screen->sorted_by) : (double)row->records;
        ranking[i] = (struct ranked){isnan(value) ? -1 : value, row};
    }
    qsort(ranking, count, sizeof(*ranking), by_value);
    for (uint32_t rank = 0; rank < count && rank + HEADING_LINES < screen->height; rank++) {
        const struct dm_top_row *row = ranking[rank].row;
        print_name(recent, &row->key, (size_t)name_width);
        print_number(NUMBER_WIDTH, (double)row->records / window->frames, DM_UNIT_COUNT);
        for (uint32_t i = first; i < end; i++)
            print_number(column_width(recent, i), dm_recent_value(recent, row, i), recent->columns[i]->unit);
        fputs(screen->line_end, stdout);
    }
    free(ranking);
}
