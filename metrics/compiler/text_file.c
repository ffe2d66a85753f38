#include "metrics/compiler/text_file.h"

#include <string.h>
#include <sys/stat.h>

#include "base/array.h"

enum {
    READ_STEP = 1 << 16
};

char *dm_text_file_read(const char *path, size_t *size, struct dm_error *error)
{
    FILE *stream = fopen(path, "re");
    DM_ARRAY(char) bytes = {0};
    while (stream && bytes.count <= DM_TEXT_FILE_LIMIT && !ferror(stream) && !feof(stream) &&
           DM_RESERVE(&bytes, READ_STEP + 1)) {
        bytes.count += (uint32_t)fread(bytes.items + bytes.count, 1, READ_STEP, stream);
        bytes.items[bytes.count] = '\0';
    }
    bool is_whole =
        bytes.count > DM_TEXT_FILE_LIMIT
            ? DM_FAIL(error, "%s is larger than the limit of %d MiB", path, DM_TEXT_FILE_LIMIT >> 20)
            : (stream && feof(stream)) || DM_FAIL(error, "cannot read %s: %m", path);
    if (stream)
        fclose(stream);
    *size = bytes.count;
    if (is_whole)
        return bytes.items;
    free(bytes.items);
    return NULL;
}

bool dm_text_file_is_regular(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode);
}

const char *dm_text_start(const char *bytes)
{
    return bytes + (strncmp(bytes, "\xef\xbb\xbf", 3) ? 0 : 3);
}

bool dm_text_check(const char *path, const char *bytes, size_t size, struct dm_error *error)
{
    unsigned long line = 1;
    const char *at = bytes;
    for (; *at; at++)
        line += *at == '\n';
    return at == bytes + size ||
           DM_FAIL(error, "%s:%lu: it has a NUL byte; if it is text, save it as UTF-8", path, line);
}

json_t *dm_json_parse(const char *path, const char *bytes, size_t size, size_t flags, struct dm_error *error)
{
    const char *start = dm_text_start(bytes);
    json_error_t cause;
    json_t *root = json_loadb(start, size - (size_t)(start - bytes), flags, &cause);
    if (root)
        return root;
    /* Jansson gives no reason when an allocation fails. */
    if (!*cause.text) {
        dm_error_set(error, "%s: out of memory", path);
        return NULL;
    }
    if (json_error_code(&cause) == json_error_stack_overflow)
        dm_error_set(error, "it nests more than %d deep", JSON_PARSER_MAX_DEPTH);
    else if (json_error_code(&cause) == json_error_null_character)
        dm_error_set(error, "a string has a NUL character");
    else
        dm_error_set(error, "bad JSON: %s", cause.text);
    dm_error_prefix(error, "%s:%d:%d", path, cause.line, cause.column);
    return NULL;
}

json_t *dm_json_read(const char *path, size_t flags, struct dm_error *error)
{
    size_t size;
    char *bytes = dm_text_file_read(path, &size, error);
    json_t *root = bytes ? dm_json_parse(path, bytes, size, flags, error) : NULL;
    free(bytes);
    return root;
}
