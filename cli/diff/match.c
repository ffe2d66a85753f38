#include "cli/diff/match.h"

#include <string.h>

#include "base/hash.h"
#include "cli/command.h"

/* What must be equal besides the kind, label and name. Rounds from FIRST_STAGE on take one shader each. */
enum round {
    ALL_SHADERS,
    FIRST_STAGE,
    NO_SHADER = FIRST_STAGE + 5,
    ROUND_COUNT
};

enum {
    AMBIGUOUS = 1 /* In a map, in place of a pointer. */
};

/* String numbers differ between files, so the text is hashed. 0 when the work has no such stage. */
static uint64_t identity(const struct dm_run *run, const struct dm_work *work, int round)
{
    const struct dm_profile *profile = &run->profile;
    const char *shaders = dm_profile_text(profile, work->key.shaders);
    size_t length = round == NO_SHADER ? 0 : strlen(shaders);
    for (int stage = FIRST_STAGE; stage <= round && round != NO_SHADER; stage++) {
        if (stage > FIRST_STAGE)
            shaders += length + (shaders[length] == ' ');
        length = strcspn(shaders, " ");
        if (!length)
            return 0;
    }
    const char *name = dm_profile_text(profile, work->key.name),
               *label = dm_profile_text(profile, work->key.label);
    return dm_hash(shaders, length,
                   dm_hash(name, strlen(name), dm_hash(label, strlen(label), work->key.kind)));
}

/* Maps the identities of the work that is still unmatched. */
static void index_work(struct dm_map *map, const struct dm_run *run, const bool *is_matched, int round)
{
    DM_EACH (each, &run->profile.work.all) {
        uint64_t key = is_matched[(*each)->index] ? 0 : identity(run, *each, round);
        if (key)
            dm_cli_need_memory(
                dm_map_insert(map, key, dm_map_remove(map, key) ? AMBIGUOUS : (uintptr_t)*each));
    }
}

static void note_edit(struct dm_comparison *comparison, const struct dm_pair *pair)
{
    uint64_t key = dm_hash_text(dm_profile_text(&comparison->new.profile, pair->new->key.shaders));
    const char *old = dm_profile_text(&comparison->old.profile, pair->old->key.shaders);
    dm_cli_need_memory(dm_map_get(&comparison->edits, key) ||
                       dm_map_insert(&comparison->edits, key, (uintptr_t)old));
}

static void match_round(struct dm_comparison *comparison, bool *old_matched, bool *new_matched, int round)
{
    struct dm_map olds = {0}, news = {0};
    index_work(&olds, &comparison->old, old_matched, round);
    index_work(&news, &comparison->new, new_matched, round);
    DM_EACH (each, &comparison->new.profile.work.all) {
        const struct dm_work *new = *each;
        uint64_t key = identity(&comparison->new, new, round);
        const struct dm_work *old = dm_map_pointer(&olds, key);
        if (!old || (uintptr_t)old == AMBIGUOUS || dm_map_get(&news, key) == AMBIGUOUS ||
            new_matched[new->index])
            continue;
        struct dm_pair pair = {.old = old, .new = new, .has_new_shaders = round != ALL_SHADERS};
        old_matched[pair.old->index] = new_matched[pair.new->index] = true;
        dm_cli_need_memory(DM_PUSH(&comparison->pairs, pair));
        if (pair.has_new_shaders)
            note_edit(comparison, &pair);
    }
    dm_map_finish(&olds, NULL);
    dm_map_finish(&news, NULL);
}

static void match_columns(struct dm_comparison *comparison)
{
    const struct dm_profile *new = &comparison->new.profile;
    comparison->old_columns = dm_cli_need(calloc(new->column_count + 1, sizeof(int)));
    for (uint32_t i = 0; i < new->column_count; i++)
        comparison->old_columns[i] = dm_profile_column(&comparison->old.profile, new->columns[i].id);
}

void dm_comparison_match(struct dm_comparison *comparison)
{
    match_columns(comparison);
    const struct dm_work_set *olds = &comparison->old.profile.work, *news = &comparison->new.profile.work;
    bool *old_matched = dm_cli_need(calloc(olds->all.count + 1, sizeof(bool)));
    bool *new_matched = dm_cli_need(calloc(news->all.count + 1, sizeof(bool)));
    for (int round = 0; round < ROUND_COUNT; round++)
        match_round(comparison, old_matched, new_matched, round);
    DM_EACH (each, &olds->all) {
        if (!old_matched[(*each)->index])
            dm_cli_need_memory(DM_PUSH(&comparison->pairs, (struct dm_pair){.old = *each}));
    }
    DM_EACH (each, &news->all) {
        if (!new_matched[(*each)->index])
            dm_cli_need_memory(DM_PUSH(&comparison->pairs, (struct dm_pair){.new = *each}));
    }
    free(old_matched);
    free(new_matched);
}

void dm_comparison_finish(struct dm_comparison *comparison)
{
    dm_map_finish(&comparison->edits, NULL);
    free(comparison->old_columns);
    free(comparison->pairs.items);
    dm_run_finish(&comparison->old);
    dm_run_finish(&comparison->new);
}

char *dm_pair_describe(const struct dm_comparison *comparison, const struct dm_pair *pair)
{
    return pair->new ? dm_work_describe(&comparison->new.profile, &pair->new->key)
                     : dm_work_describe(&comparison->old.profile, &pair->old->key);
}

const struct dm_stage_statistic *dm_comparison_old_statistic(const struct dm_comparison *comparison,
                                                             const struct dm_stage_statistic *new)
{
    const struct dm_stage_statistic *same =
        dm_statistics_find(&comparison->old.statistics, new->shaders, new);
    const char *edited = dm_map_pointer(&comparison->edits, dm_hash_text(new->shaders));
    return same || !edited ? same : dm_statistics_find(&comparison->old.statistics, edited, new);
}
