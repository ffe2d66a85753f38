/* What only the hardware can tell: what bounds a draw, and whether the GPU throttled. */
#include <inttypes.h>
#include <string.h>

#include "cli/command.h"
#include "cli/report/report.h"

enum {
    /* Percentages. */
    BUSY = 70,
    IDLE = 30,
    STALLED = 50,
    /* Bytes per cycle, each about half of what the smallest of such GPUs can move. */
    AMD_TRAFFIC = 24,
    TRAFFIC = 8,
    FEW_WAVES = 128, /* In one command. */
};

/* NaN where the capture does not tell. */
struct signs {
    double arithmetic, stall, occupancy, traffic, waves;
};

/* The highest of the counters that the capture has. */
static double highest_of(const struct dm_profile *profile, const struct dm_work *work, const char *const *ids)
{
    double highest = NAN;
    for (; *ids; ids++)
        highest = fmax(highest, dm_work_value(profile, work, dm_profile_column(profile, *ids)));
    return highest;
}

#define VALUE(...) highest_of(profile, work, (const char *const[]){__VA_ARGS__, NULL})

static struct signs read_signs(const struct dm_profile *profile, const struct dm_work *work)
{
    double cycles = VALUE("gpu.cycles"), read = VALUE("memory.bytes_read");
    return (struct signs){
        .arithmetic = VALUE("shader.busy", "driver.VALU Busy", "driver.SALU Busy"),
        .stall = VALUE("oa.XveStall", "oa.EuStall", "oa.XVE_STALL"),
        .occupancy = VALUE("oa.XveThreadOccupancy", "oa.EuThreadOccupancy", "oa.XVE_THREADS_OCCUPANCY_ALL"),
        .traffic = cycles > 0 ? (read + fmax(0, VALUE("memory.bytes_written"))) / cycles : NAN,
        .waves = VALUE("driver.Waves") / dm_per_frame(profile, (double)work->records),
    };
}

/* A sign that is absent fails every comparison. */
static const char *bound_of(const struct signs *signs, double heavy_traffic)
{
    if (signs->arithmetic >= BUSY)
        return "arithmetic";
    /* Where the hardware counts stalls, they say more than traffic does. */
    bool is_heavy = isnan(signs->stall) && signs->traffic >= heavy_traffic;
    if (is_heavy || (signs->stall >= STALLED && !(signs->occupancy < IDLE)))
        return "memory";
    bool is_quiet = signs->arithmetic < IDLE && signs->traffic < heavy_traffic / 4;
    if (signs->occupancy < IDLE || signs->waves < FEW_WAVES ||
        (is_quiet && isnan(signs->occupancy) && isnan(signs->waves)))
        return "too little work in flight";
    return "unclear";
}

static bool is_judged(const struct dm_report *report, const struct dm_work *work)
{
    bool is_shaded = work->key.kind < DM_RECORD_TRANSFER ||
                     (work->key.kind > DM_RECORD_OTHER && work->key.kind != DM_KIND_REST);
    bool is_partial =
        work->status & DM_STATUS_PARTIAL && !(dm_partial_spares(&report->profile, "gpu.cycles") &&
                                              dm_partial_spares(&report->profile, "shader.busy"));
    return is_shaded && !is_partial && !(work->status & (DM_STATUS_SAMPLES_LOST | DM_STATUS_INVALID)) &&
           !isnan(read_signs(&report->profile, work).arithmetic);
}

void dm_report_bounds(struct dm_report *report)
{
    static const char *const headings[] = {"arithmetic busy", "stalled", "occupancy", "bytes per cycle",
                                           "waves"};
    static const enum dm_unit units[] = {DM_UNIT_PERCENT, DM_UNIT_PERCENT, DM_UNIT_PERCENT, DM_UNIT_RATIO,
                                         DM_UNIT_COUNT};
    const struct dm_profile *profile = &report->profile;
    json_t *document = report->document;
    struct signs all = read_signs(profile, profile->total);
    const double known[] = {all.arithmetic, all.stall, all.occupancy, all.traffic, all.waves};
    double heavy_traffic = dm_profile_column(profile, "driver.VALU Busy") >= 0 ? AMD_TRAFFIC : TRAFFIC;
    uint32_t shown = 0;
    for (uint32_t at = 0; !isnan(all.arithmetic) && at < profile->work.all.count && shown < report->top;
         at++) {
        const struct dm_work *work = profile->work.all.items[at];
        if (!is_judged(report, work))
            continue;
        if (!shown++) {
            dm_section(document, "What bounds the costliest work, by the hardware's counters");
            dm_section_id(document, "bounds");
            dm_heading(document, "share");
            for (size_t i = 0; i < DM_COUNT_OF(known); i++) {
                if (!isnan(known[i]))
                    dm_cell(document, "%s", headings[i]);
            }
            dm_cell(document, "bound by");
            dm_cell(document, "work");
        }
        struct signs signs = read_signs(profile, work);
        const double values[] = {signs.arithmetic, signs.stall, signs.occupancy, signs.traffic, signs.waves};
        dm_row(document);
        dm_share_cell(document, work->cost, profile->total->cost);
        for (size_t i = 0; i < DM_COUNT_OF(known); i++) {
            if (!isnan(known[i]))
                dm_quantity_cell(document, values[i], units[i]);
        }
        dm_cell(document, "%s", bound_of(&signs, heavy_traffic));
        dm_report_name_cell(report, &work->key, work->status);
    }
}

static void say_throttling(struct dm_report *report, const struct dm_sensor *throttled)
{
    static const char *const causes[] = {"power", "temperature", "current", "another limit"};
    char text[64] = "", *end = text;
    for (size_t i = 0; i < DM_COUNT_OF(causes); i++) {
        if (throttled->bits >> i & 1)
            end = stpcpy(stpcpy(end, end == text ? ", for " : " and "), causes[i]);
    }
    dm_line(report->document,
            "The GPU throttled in %" PRIu64 " of %s, within %s%s. Its times there are longer "
            "than the work alone makes them.",
            throttled->nonzero, dm_counted(throttled->count, "frame").text,
            dm_frames_words(throttled->first_nonzero, throttled->last_nonzero).text, text);
    dm_link_line(report->document, json_pack("{sI}", "frame", (json_int_t)throttled->first_nonzero));
}

static void add_reading(json_t *document, const char *id, double value)
{
    if (strstr(id, "clock"))
        dm_words_cell(document, value,
                      value < 1e9 ? dm_words("%.0f MHz", value / 1e6) : dm_words("%.2f GHz", value / 1e9));
    else if (strstr(id, "power"))
        dm_words_cell(document, value, dm_words("%.1f W", value));
    else if (strstr(id, "temperature"))
        dm_words_cell(document, value, dm_words("%.0f °C", value - 273.15));
    else
        dm_quantity_cell(document, value, strstr(id, "memory") ? DM_UNIT_BYTES : DM_UNIT_COUNT);
}

void dm_report_sensors(struct dm_report *report)
{
    const struct dm_profile *profile = &report->profile;
    json_t *document = report->document;
    if (!profile->sensors.all.count)
        return;
    dm_section(document, "Sensors");
    dm_section_id(document, "sensors");
    const struct dm_sensor *throttled =
        dm_sensors_find(&profile->sensors, profile->reader, "sensor.throttled");
    if (throttled && throttled->nonzero)
        say_throttling(report, throttled);
    else
        dm_line(document, "%s",
                throttled ? "The GPU did not throttle." : "Whether the GPU throttled is not known.");
    if (profile->sensors.all.count > (throttled != NULL))
        dm_heading(document, "lowest|mean|highest|sensor");
    DM_EACH (sensor, &profile->sensors.all) {
        if (sensor == throttled)
            continue;
        const char *id = dm_profile_text(profile, sensor->id);
        dm_row(document);
        add_reading(document, id, sensor->lowest);
        add_reading(document, id, sensor->sum / (double)sensor->count);
        add_reading(document, id, sensor->highest);
        dm_cell(document, "%s", id);
    }
}
