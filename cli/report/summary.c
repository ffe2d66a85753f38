/* The answer first: the limit, the lows, the stutters, and what to look at. */
#include <inttypes.h>
#include <string.h>

#include "cli/command.h"
#include "cli/report/report.h"

static void drop(struct dm_lead *lead)
{
    free(lead->text);
    json_decref(lead->link);
    *lead = (struct dm_lead){0};
}

void dm_report_suggest(struct dm_report *report, double weight, json_t *link, const char *format, ...)
{
    struct dm_lead lead = {.weight = weight, .link = link};
    va_list arguments;
    va_start(arguments, format);
    dm_cli_need_memory(vasprintf(&lead.text, format, arguments) >= 0);
    va_end(arguments);
    for (int i = 0; i < DM_LEAD_LIMIT; i++) {
        if (lead.weight > report->leads[i].weight) {
            struct dm_lead lighter = report->leads[i];
            report->leads[i] = lead;
            lead = lighter;
        }
    }
    drop(&lead);
}

static void say_rates(struct dm_report *report)
{
    const struct dm_frame_times *frames = &report->profile.frames;
    struct dm_spread spread = dm_frame_times_spread(frames);
    if (report->profile.gives_totals || spread.mean.value <= 0)
        return;
    double mean = 1e9 / spread.mean.value, low = 1e9 / spread.slowest_percent;
    dm_line(report->document, "%.*f frames a second, with 1%% lows of %.*f.", mean < 1 ? 3 : 1, mean,
            low < 1 ? 3 : 1, low);
    dm_link_line(report->document, dm_section_link("frame-time"));
}

static void say_stutters(struct dm_report *report)
{
    const struct dm_profile *profile = &report->profile;
    if (!profile->stutters.were_sought)
        return;
    if (!profile->stutters.all.count) {
        dm_line(report->document, "No stutters.");
        return;
    }
    uint32_t counts[DM_CAUSE_COUNT] = {0};
    double lost = 0;
    char *text;
    size_t size;
    FILE *stream = dm_cli_need(open_memstream(&text, &size));
    DM_EACH (stutter, &profile->stutters.all) {
        counts[dm_stutter_cause(stutter)]++;
        lost += stutter->duration - stutter->usual;
    }
    DM_EACH (worst, &profile->stutters.all) {
        enum dm_cause cause = dm_stutter_cause(worst);
        if (counts[cause])
            fprintf(stream, "%s%" PRIu32 " from %s (%sframe %" PRIu32 ")", ftell(stream) ? ", " : "",
                    counts[cause], dm_cause_name(cause), counts[cause] > 1 ? "worst in " : "", worst->frame);
        counts[cause] = 0;
    }
    dm_cli_need_memory(!fclose(stream));
    dm_line(report->document, "%s cost %s: %s.", dm_counted(profile->stutters.all.count, "stutter").text,
            dm_quantity(lost, DM_UNIT_NANOSECONDS).text, text);
    dm_link_line(report->document, dm_section_link("stutters"));
    free(text);
}

static void say_doubts(struct dm_report *report)
{
    const struct dm_profile *profile = &report->profile;
    if (dm_profile_misses_work(profile)) {
        if (profile->ending)
            dm_line(report->document, "%s See \"What is missing\".", profile->ending);
        else
            dm_line(report->document, "Not everything was measured: see \"What is missing\".");
        dm_link_line(report->document, dm_section_link("missing"));
    }
    const struct dm_sensor *throttled =
        dm_sensors_find(&profile->sensors, profile->reader, "sensor.throttled");
    if (throttled && throttled->nonzero) {
        dm_line(report->document, "The GPU throttled in %s of the frames: see \"Sensors\".",
                dm_share((double)throttled->nonzero, (double)throttled->count).text);
        dm_link_line(report->document, dm_section_link("sensors"));
    }
}

void dm_report_summary(struct dm_report *report)
{
    json_t *document = report->document;
    dm_section(document, "Summary");
    dm_section_id(document, "summary");
    if (*report->verdict) {
        dm_line(document, "%s", report->verdict);
        dm_link_line(document, dm_section_link("frame-time"));
    }
    say_rates(report);
    say_stutters(report);
    say_doubts(report);
    if (report->leads[0].text)
        dm_line(document, "Most worth a look:");
    for (int i = 0; i < DM_LEAD_LIMIT && report->leads[i].text; i++) {
        dm_line(document, "(%d) %s", i + 1, report->leads[i].text);
        dm_link_line(document, json_incref(report->leads[i].link));
        drop(&report->leads[i]);
    }
    size_t last = json_array_size(document) - 1;
    json_t *summary = json_array_get(document, last);
    if (json_array_size(json_object_get(summary, "lines")))
        dm_cli_need_memory(!json_array_insert(document, 1, summary));
    json_array_remove(document, json_array_size(document) - 1);
}
