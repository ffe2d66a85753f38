/* Work and frames in words. */
#include <inttypes.h>
#include <string.h>

#include "cli/analysis/profile.h"
#include "cli/command.h"

enum {
    SHORT_HASH = 8
};

static void print_short_hashes(FILE *stream, const char *shaders)
{
    while (*shaders) {
        size_t length = strcspn(shaders, " "), shown = strcspn(shaders, "=") + 1 + SHORT_HASH;
        fwrite(shaders, 1, DM_MIN(length, shown), stream);
        shaders += length;
        if (*shaders)
            fputc(*shaders++, stream);
    }
}

char *dm_work_describe(const struct dm_profile *profile, const struct dm_work_key *key)
{
    char *text;
    size_t size;
    FILE *stream = dm_cli_need(open_memstream(&text, &size));
    /* A label's or a pass's record bears the name that it has in another field too. */
    bool has_name = key->name && !(key->kind == DM_RECORD_LABEL && key->label) &&
                    !(key->kind == DM_RECORD_PASS && key->name == key->pass_name);
    if (key->label)
        fputs(dm_profile_text(profile, key->label), stream);
    if (has_name)
        fprintf(stream, "%s%s", ftell(stream) ? ": " : "", dm_profile_text(profile, key->name));
    if (key->count && key->instances > 1)
        fprintf(stream, "(%" PRIu32 " x %" PRIu32 ")", key->count, key->instances);
    else if (key->count)
        fprintf(stream, "(%" PRIu32 ")", key->count);
    if (key->pipeline)
        fprintf(stream, "%s\"%s\"", ftell(stream) ? " " : "", dm_profile_text(profile, key->pipeline));
    if (key->shaders) {
        fputs(ftell(stream) ? " " : "", stream);
        print_short_hashes(stream, dm_profile_text(profile, key->shaders));
    }
    if (key->pass || key->pass_name)
        fputs(ftell(stream) ? " in " : "", stream);
    if (key->pass)
        fprintf(stream, "pass %" PRIu32 "%s", key->pass, key->pass_name ? ", " : "");
    fputs(dm_profile_text(profile, key->pass_name), stream);
    if (!ftell(stream))
        fputs(key->kind == DM_KIND_REST ? "(everything else)" : "(unnamed)", stream);
    dm_cli_need_memory(!fclose(stream));
    return text;
}

struct dm_words dm_profile_describe_frames(const struct dm_profile *profile)
{
    const struct dm_frame_times *frames = &profile->frames;
    if (frames->count == 1)
        return dm_words("1 frame (%" PRIu32 ")", frames->range.last);
    return dm_words("%" PRIu64 " frames (%" PRIu32 "-%" PRIu32 ")", frames->count, frames->range.first,
                    frames->range.last);
}

struct dm_words dm_trend_words(const float trend[DM_TREND_LENGTH], const uint32_t frames[DM_TREND_LENGTH])
{
    static const char *const bars[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double highest = 0;
    for (int i = 0; i < DM_TREND_LENGTH; i++)
        highest = frames[i] ? fmax(highest, (double)trend[i] / frames[i]) : highest;
    struct dm_words words = {""};
    char *end = words.text;
    for (int i = 0; i < DM_TREND_LENGTH; i++) {
        if (!frames[i])
            continue;
        double height = trend[i] > 0 && isfinite(highest) ? (double)trend[i] / frames[i] / highest : 0;
        end = stpcpy(end, bars[height > 0 ? DM_MAX(1, lround(8 * height)) : 0]);
    }
    return words;
}
