#include "cli/diff/meshes.h"

#include "cli/analysis/work.h"
#include "cli/command.h"

enum {
    MESH_LIMIT = 1 << 17,
    PAIRING_LIMIT = 256, /* Among more changed sizes than this, none is the same mesh with any certainty. */
};

typedef DM_ARRAY(struct dm_mesh) mesh_list;

static uint64_t key_of(uint32_t work, uint32_t count, uint32_t instances)
{
    return dm_mix(work + 1ULL, (uint64_t)count << 32 | instances) | 1;
}

void dm_meshes_add(struct dm_meshes *meshes, uint32_t work, const struct dm_capture_record *record)
{
    if (!record->count)
        return;
    uint64_t key = key_of(work, record->count, record->instances);
    uintptr_t position = dm_map_get(&meshes->positions, key);
    if (position) {
        meshes->all.items[position - 1].draws++;
    } else if (meshes->all.count < MESH_LIMIT) {
        struct dm_mesh mesh = {work, record->count, record->instances, meshes->all.count, record->geometry,
                               1};
        dm_cli_need_memory(DM_PUSH(&meshes->all, mesh) &&
                           dm_map_insert(&meshes->positions, key, meshes->all.count));
    }
}

static int compare_meshes(const void *left, const void *right)
{
    const struct dm_mesh *a = left, *b = right;
    return a->work != b->work ? (a->work > b->work) - (a->work < b->work)
                              : (a->order > b->order) - (a->order < b->order);
}

void dm_meshes_settle(struct dm_meshes *meshes, double frames)
{
    dm_map_finish(&meshes->positions, NULL);
    if (meshes->all.count)
        qsort(meshes->all.items, meshes->all.count, sizeof(struct dm_mesh), compare_meshes);
    for (uint32_t i = 0; i < meshes->all.count; i++) {
        struct dm_mesh *mesh = &meshes->all.items[i];
        mesh->draws = (uint64_t)((double)mesh->draws / frames + 0.49);
        dm_cli_need_memory(
            dm_map_insert(&meshes->positions, key_of(mesh->work, mesh->count, mesh->instances), i + 1));
    }
}

void dm_meshes_finish(struct dm_meshes *meshes)
{
    dm_map_finish(&meshes->positions, NULL);
    free(meshes->all.items);
}

/* Where the work's meshes start, or would. */
static uint32_t find_first(const struct dm_meshes *meshes, uint32_t work)
{
    uint32_t low = 0, high = meshes->all.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (meshes->all.items[middle].work < work)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The draws that one side has beyond the other's. None if the other never knew sizes, as in version 1. */
static mesh_list find_surplus(const struct dm_meshes *meshes, uint32_t work, const struct dm_meshes *others,
                              uint32_t other_work)
{
    mesh_list surplus = {0};
    for (uint32_t i = find_first(meshes, work);
         others->all.count && i < meshes->all.count && meshes->all.items[i].work == work; i++) {
        struct dm_mesh mesh = meshes->all.items[i];
        uintptr_t position = dm_map_get(&others->positions, key_of(other_work, mesh.count, mesh.instances));
        mesh.draws -= position ? DM_MIN(mesh.draws, others->all.items[position - 1].draws) : 0;
        dm_cli_need_memory(!mesh.draws || DM_PUSH(&surplus, mesh));
    }
    return surplus;
}

static uint64_t count_draws(const mesh_list *meshes)
{
    uint64_t draws = 0;
    DM_EACH (mesh, meshes)
        draws += mesh->draws;
    return draws;
}

enum likeness {
    SAME_GEOMETRY,
    SAME_COUNT,
    SAME_TURN, /* When as many draws came as went. */
};

static void pair_up(dm_mesh_changes *changes, mesh_list *gone, mesh_list *come, enum likeness likeness)
{
    if (gone->count > PAIRING_LIMIT || come->count > PAIRING_LIMIT ||
        (likeness == SAME_TURN && count_draws(gone) != count_draws(come)))
        return;
    DM_EACH (old, gone) {
        DM_EACH (new, come) {
            bool is_alike = likeness == SAME_GEOMETRY ? old->geometry && old->geometry == new->geometry
                                                      : likeness == SAME_TURN || old->count == new->count;
            struct dm_mesh_change change = {*old, *new};
            change.old.draws = change.new.draws = DM_MIN(old->draws, new->draws);
            if (!is_alike || !change.old.draws)
                continue;
            old->draws -= change.old.draws;
            new->draws -= change.old.draws;
            dm_cli_need_memory(DM_PUSH(changes, change));
        }
    }
}

dm_mesh_changes dm_meshes_compare(const struct dm_meshes *old, uint32_t old_work, const struct dm_meshes *new,
                                  uint32_t new_work)
{
    mesh_list gone = find_surplus(old, old_work, new, new_work),
              come = find_surplus(new, new_work, old, old_work);
    dm_mesh_changes changes = {0};
    for (enum likeness likeness = SAME_GEOMETRY; likeness <= SAME_TURN; likeness++)
        pair_up(&changes, &gone, &come, likeness);
    DM_EACH (mesh, &gone)
        dm_cli_need_memory(!mesh->draws || DM_PUSH(&changes, (struct dm_mesh_change){.old = *mesh}));
    DM_EACH (mesh, &come)
        dm_cli_need_memory(!mesh->draws || DM_PUSH(&changes, (struct dm_mesh_change){.new = *mesh}));
    free(gone.items);
    free(come.items);
    return changes;
}
