#include "cli/page/parts.h"

#include "cli/command.h"

enum {
    OTHER_WORK_LIMIT = 1 << 15
};

void dm_page_begin_part(FILE *file, const char *kind, const char *key)
{
    fprintf(file, "<script type=\"application/json\" data-part=\"%s\" data-key=\"", kind);
    for (; *key; key++) {
        if (*key == '"' || *key == '&' || *key == '<')
            fprintf(file, "&#%d;", *key);
        else
            fputc(*key, file);
    }
    fputs("\">", file);
}

void dm_page_end_part(FILE *file)
{
    fputs("</script>\n", file);
}

/* With no "<" in it, nothing in the JSON can end its script element. */
static int write_escaped(const char *text, size_t size, void *file)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '<')
            fputs("\\u003c", file);
        else
            fputc_unlocked(text[i], file);
    }
    return 0;
}

void dm_page_write_json(FILE *file, const char *before, json_t *value)
{
    fputs(before, file);
    json_dump_callback(dm_cli_need(value), write_escaped, file,
                       JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(7));
    json_decref(value);
}

void dm_page_write_part(FILE *file, const char *kind, const char *key, json_t *value)
{
    dm_page_begin_part(file, kind, key);
    dm_page_write_json(file, "", value);
    dm_page_end_part(file);
}

void dm_page_append(json_t *array, json_t *value)
{
    dm_cli_need_memory(!json_array_append_new(array, value));
}

json_t *dm_page_number(double value)
{
    if (!isfinite(value))
        return json_null();
    return value == floor(value) && fabs(value) < 0x1p63 ? json_integer((json_int_t)value) : json_real(value);
}

json_t *dm_page_text(const struct dm_page *page, uint32_t string)
{
    return dm_safe_string(dm_profile_text(page->profile, string));
}

json_t *dm_page_base64(const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = dm_cli_need(malloc(size / 3 * 4 + 4)), *end = text;
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            *end++ = (char)(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
    json_t *string = json_stringn_nocheck(text, (size_t)(end - text));
    free(text);
    return string;
}

static uint32_t index_of(struct dm_page *page, struct dm_work_key key)
{
    const struct dm_profile *profile = page->profile;
    const struct dm_work *work = dm_work_set_find(&profile->work, &key);
    /* As the profile merges work for which it has no room. */
    struct dm_work_key merged = dm_work_family(&key);
    for (int attempt = 0; attempt < 2 && !work && profile->is_crowded; attempt++, merged.label = 0)
        work = dm_work_set_find(&profile->work, &merged);
    if (work)
        return work->index;
    if (page->other_work.all.count >= OTHER_WORK_LIMIT && !dm_work_set_find(&page->other_work, &key))
        key = (struct dm_work_key){.kind = DM_KIND_REST};
    return profile->work.all.count + dm_work_set_get(&page->other_work, &key)->index;
}

uint32_t dm_page_work_of(struct dm_page *page, const struct dm_capture_record *record)
{
    uint32_t index = index_of(page, dm_work_key_of(page->profile, record));
    while (page->passes.count <= index)
        dm_cli_need_memory(DM_PUSH(&page->passes, 0));
    if (!page->passes.items[index] || dm_frame_times_hold(&page->profile->frames, record->frame))
        page->passes.items[index] = record->pass;
    return index;
}
