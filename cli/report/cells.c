/* The words and links that several sections use. */
#include <inttypes.h>
#include <string.h>

#include "cli/command.h"
#include "cli/report/report.h"

struct dm_words dm_report_flags(const struct dm_report *report, unsigned status)
{
    struct dm_words words = dm_status_words(status & ~report->unshown_status);
    return *words.text ? dm_words(" [%s]", words.text) : words;
}

json_t *dm_work_link(const struct dm_profile *profile, const struct dm_work_key *key)
{
    const struct dm_work *work = key->name ? dm_work_set_find(&profile->work, key) : NULL;
    if (work)
        return dm_cli_need(json_pack("{sI}", "work", (json_int_t)work->index));
    static const char *const names[] = {"name", "label", "pipeline", "shaders", "pass_name"};
    const uint32_t strings[] = {key->name, key->label, key->pipeline, key->shaders, key->pass_name};
    json_t *link = dm_cli_need(json_object());
    for (size_t i = 0; i < DM_COUNT_OF(names); i++) {
        if (strings[i])
            json_object_set_new(link, names[i], dm_safe_string(dm_profile_text(profile, strings[i])));
    }
    if (key->pass)
        json_object_set_new(link, "pass", json_integer(key->pass));
    return link;
}

json_t *dm_place_link(struct dm_place place)
{
    return dm_cli_need(
        json_pack("{sI sI}", "frame", (json_int_t)place.frame, "position", (json_int_t)place.position));
}

json_t *dm_section_link(const char *id)
{
    return dm_cli_need(json_pack("{ss}", "section", id));
}

void dm_report_name_cell(struct dm_report *report, const struct dm_work_key *key, unsigned status)
{
    char *name = dm_work_describe(&report->profile, key);
    dm_cell(report->document, "%s%s", name, dm_report_flags(report, status).text);
    dm_link_row(report->document, dm_work_link(&report->profile, key));
    free(name);
}

struct dm_words dm_frames_words(uint32_t first, uint32_t last)
{
    return first == last ? dm_words("frame %" PRIu32, first)
                         : dm_words("frames %" PRIu32 "-%" PRIu32, first, last);
}

struct dm_words dm_counted(uint64_t count, const char *noun)
{
    return dm_words("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

struct dm_work_key dm_pass_key(const struct dm_work_key *key)
{
    struct dm_work_key pass = {.pass_name = key->pass_name, .pass = key->pass};
    if (key->kind == DM_RECORD_PASS && !key->pass_name)
        pass.name = key->name;
    return pass;
}

const char *dm_find_shader(const char *shaders, const char *stage, size_t *length)
{
    size_t prefix = strlen(stage);
    for (; *shaders; shaders += *length + (shaders[*length] == ' ')) {
        *length = strcspn(shaders, " ");
        if (!strncmp(shaders, stage, prefix) && shaders[prefix] == '=')
            return shaders;
    }
    *length = 0;
    return shaders;
}
