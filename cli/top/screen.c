#include "cli/top/screen.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/text.h"

enum {
    PLACE_WIDTH = 11,
    DRAW_WIDTH = 8 + 1 + 8 + 1 + DM_TREND_LENGTH + 1 + PLACE_WIDTH + 1, /* The columns of single draws. */
    NUMBER_WIDTH = 9,
    LEAST_NAME_WIDTH = 30
};

static void print_line(const struct dm_screen *screen, const char *text)
{
    char shown[DM_TEXT_SIZE];
    if (dm_text_width(dm_text_terminal(shown, text)) > screen->width)
        dm_text_fit(shown, text, screen->width);
    printf("%s%s", shown, screen->line_end);
}

/* For a line whose start says what the rest is. */
static void print_start(const struct dm_screen *screen, const char *text)
{
    char shown[DM_TEXT_SIZE];
    printf("%s%s", dm_text_cut(shown, text, screen->width), screen->line_end);
}

/* These two return how many lines they printed. */
static unsigned print_events(const struct dm_screen *screen, const struct dm_top_window *window)
{
    char line[1024], *end = line;
    for (int kind = 0; kind < DM_EVENT_KIND_COUNT; kind++) {
        const struct dm_event_sum *sum = &window->events[kind];
        if (sum->calls)
            end += sprintf(end, "%s%s %.12s (%.12s)", end == line ? "In these frames: " : ", ",
                           dm_events_noun(kind), dm_quantity(sum->time, DM_UNIT_NANOSECONDS).text,
                           dm_quantity((double)sum->calls, DM_UNIT_COUNT).text);
    }
    if (end > line)
        print_start(screen, line);
    return end > line;
}

static unsigned print_missing(const struct dm_screen *screen, const struct dm_recent *recent,
                              const struct dm_top_window *window)
{
    const struct dm_capture_gap *gap = &recent->latest_gap;
    const struct dm_reader *reader = recent->profile.reader;
    bool has_gap = gap->count && gap->frame >= window->first;
    if (!has_gap && !window->partial_frames)
        return 0;
    char line[512];
    snprintf(line, sizeof(line), "Missing, so figures are too low: %.100s%s%.300s",
             has_gap && gap->counters ? dm_reader_text(reader, gap->counters) : "some work",
             has_gap ? ": " : "", has_gap ? dm_reader_text(reader, gap->reason) : "");
    print_start(screen, line);
    return 1;
}

/* Returns how many lines it printed. */
static unsigned print_summary(const struct dm_screen *screen, struct dm_recent *recent)
{
    const struct dm_top_window *window = dm_recent_window(recent);
    char line[512], gpu[128] = "";
    snprintf(line, sizeof(line), "%.100s on %.100s: %s", dm_reader_fact(recent->profile.reader, "program"),
             dm_reader_fact(recent->profile.reader, "device"), screen->state);
    print_line(screen, line);
    if (!window->frames) {
        print_line(screen, "No whole frame has been captured.");
        return 2 + print_missing(screen, recent, window);
    }
    double time = (double)window->time / window->frames;
    if (window->gpu_time)
        snprintf(gpu, sizeof(gpu), ", GPU %s",
                 dm_quantity((double)window->gpu_time / window->frames, DM_UNIT_NANOSECONDS).text);
    snprintf(line, sizeof(line), "Frames %u-%u: %s fps, %s (slowest %s)%s", window->first, window->last,
             dm_quantity(1e9 / time, DM_UNIT_COUNT).text, dm_quantity(time, DM_UNIT_NANOSECONDS).text,
             dm_quantity((double)window->slowest, DM_UNIT_NANOSECONDS).text, gpu);
    print_line(screen, line);
    unsigned lines = 3 + print_events(screen, window);
    lines += print_missing(screen, recent, window);
    print_line(screen, "");
    return lines;
}

static const char *column_id(const struct dm_recent *recent, uint32_t column)
{
    return recent->profile.columns[recent->shown[column]].id;
}

/* With room for the mark of the sorted column. */
static int column_width(const struct dm_recent *recent, uint32_t column)
{
    return (int)DM_MAX(NUMBER_WIDTH, strnlen(column_id(recent, column), 24) + 1);
}

static void print_name(const struct dm_recent *recent, const struct dm_work_key *key, size_t width)
{
    uint32_t place = key->label ? key->label : key->pass_name;
    const char *name = dm_reader_text(recent->profile.reader, key->name);
    const char *pipeline = dm_reader_text(recent->profile.reader, key->pipeline);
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
    struct dm_words arguments =
        key->instances > 1 ? dm_words("(%u x %u)", key->count, key->instances) : dm_words("(%u)", key->count);
    snprintf(text, sizeof(text), "%.400s%s%.200s%s%s%.*s",
             has_place ? dm_reader_text(recent->profile.reader, place) : "", has_place ? " " : "",
             strncmp(name, "vkCmd", 5) ? name : name + 5, key->count ? arguments.text : "",
             *pipeline ? " " : "", length, pipeline);
    fputs(dm_text_fit(shown, text, width), stdout);
}

/* Beside a name and one counter. */
static bool shows_draws(const struct dm_screen *screen, const struct dm_recent *recent)
{
    return recent->has_arguments && recent->profile.time_column >= 0 &&
           screen->width > LEAST_NAME_WIDTH + 2 * (NUMBER_WIDTH + 1) + DRAW_WIDTH;
}

static void print_draw(const struct dm_recent *recent, const struct dm_work *work)
{
    bool is_whole = !(work->status & DM_STATUS_INCOMPLETE);
    double per_fragment = is_whole ? dm_work_time_per_fragment(&recent->profile, work) : NAN;
    double per_vertex = is_whole ? dm_work_time_per_vertex(&recent->profile, work) : NAN;
    char shown[DM_TEXT_SIZE];
    printf(" %8s %8s %s %*s", dm_quantity(per_fragment, DM_UNIT_NANOSECONDS).text,
           dm_quantity(per_vertex, DM_UNIT_NANOSECONDS).text,
           dm_text_fit(shown, dm_recent_trend(recent, &work->key).text, DM_TREND_LENGTH), PLACE_WIDTH,
           dm_words("%u:%u", work->example.frame, work->example.position).text);
}

/* Columns that do not fit are left out: from the right, or from the left to reach the sorted one. */
static int lay_out(const struct dm_screen *screen, const struct dm_recent *recent, uint32_t *first,
                   uint32_t *end)
{
    int name_width = (int)screen->width - NUMBER_WIDTH - 1 - (shows_draws(screen, recent) ? DRAW_WIDTH : 0);
    for (*first = *end = 0; *end < recent->shown_count; ++*end) {
        int width = column_width(recent, *end) + 1;
        if (*end > screen->sorted_by && name_width - width < LEAST_NAME_WIDTH)
            break;
        for (name_width -= width; name_width < LEAST_NAME_WIDTH && *first < *end; ++*first)
            name_width += column_width(recent, *first) + 1;
    }
    return DM_MAX(name_width, 4);
}

void dm_screen_print(const struct dm_screen *screen, struct dm_recent *recent)
{
    const struct dm_profile *profile = &recent->profile;
    struct dm_top_window *window = dm_recent_window(recent);
    unsigned heading_lines = print_summary(screen, recent) + 1;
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
    if (shows_draws(screen, recent))
        printf(" %8s %8s %-*s %*s", "/frag", "/vertex", DM_TREND_LENGTH, "trend", PLACE_WIDTH, "show");
    fputs(screen->line_end, stdout);

    DM_EACH (work, &window->work.all) {
        double value =
            end ? dm_work_value(profile, *work, recent->shown[screen->sorted_by]) : (double)(*work)->records;
        (*work)->cost = isnan(value) ? -1 : value;
    }
    dm_work_set_sort(&window->work);
    for (uint32_t rank = 0; rank < window->work.all.count && rank + heading_lines < screen->height; rank++) {
        const struct dm_work *work = window->work.all.items[rank];
        print_name(recent, &work->key, (size_t)name_width);
        printf(" %*s", NUMBER_WIDTH,
               dm_quantity(dm_per_frame(profile, (double)work->records), DM_UNIT_COUNT).text);
        for (uint32_t i = first; i < end; i++) {
            int column = recent->shown[i];
            printf(" %*s", column_width(recent, i),
                   dm_quantity(dm_work_value(profile, work, column), profile->columns[column].unit).text);
        }
        if (shows_draws(screen, recent))
            print_draw(recent, work);
        fputs(screen->line_end, stdout);
    }
}
