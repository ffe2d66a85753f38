#include "cli/analysis/draws.h"

#include "cli/command.h"

enum {
    SHAPE_LIMIT = 1 << 16,
    /* A family that has had this many meshes takes new ones only in one of so many frames. */
    MANY_MESHES = 1 << 14,
    ADMISSION_PERIOD = 16,
    STEADY_REPEATS = 3,
    CHURN_FRACTION = 3, /* A parent that gains children in over one of this many frames streams them. */
};

/*
 * Shapes form a tree. A family has meshes (count and geometry) and, for meshes that did not last, sizes
 * (count alone). Either has variants (instances) once a frame has drawn it with several instance counts.
 */
struct dm_shape {
    uint64_t hash;
    struct dm_shape *parent;
    struct dm_shape *successor; /* The mesh that last came after it. Trying that first saves a search. */
    uint32_t frame;             /* The latest. */
    uint32_t turn;              /* Which of its parent's appearances that was. */
    uint32_t appearances;       /* Frames. */
    uint32_t repeats;           /* Appearances in the parent's very next frame. */
    uint32_t churn,
        churn_turn; /* Appearances with a child that the one before lacked, and the latest such. */
    uint32_t instances;
    uint32_t children; /* That it ever had. */
    bool is_repeat, has_variants;
};

static uint64_t mesh_hash(uint64_t family, const struct dm_capture_record *record)
{
    return dm_mix(dm_mix(family, record->count), record->geometry) | 1;
}

static uint64_t size_hash(uint64_t family, const struct dm_capture_record *record)
{
    return dm_mix(~family, record->count) | 1;
}

static uint64_t variant_hash(const struct dm_shape *parent, const struct dm_capture_record *record)
{
    return dm_mix(parent->hash, record->instances) | 1;
}

static bool is_steady(const struct dm_shape *shape)
{
    return shape && shape->repeats && 2 * shape->repeats >= shape->appearances &&
           shape->repeats >= DM_MIN(STEADY_REPEATS, shape->parent->appearances / 2);
}

static bool churns(const struct dm_shape *shape)
{
    return CHURN_FRACTION * shape->churn > shape->appearances;
}

/* Streamed geometry would fill the table with shapes that never come again. */
static void sweep(struct dm_draws *draws)
{
    uint32_t kept = 0;
    DM_EACH (each, &draws->shapes) {
        struct dm_shape *shape = *each;
        shape->successor = draws->latest = NULL;
        if (shape->children || !shape->parent || is_steady(shape) ||
            shape->turn + 1 >= shape->parent->appearances) {
            draws->shapes.items[kept++] = shape;
        } else {
            dm_map_remove(&draws->by_hash, shape->hash);
            free(shape);
        }
    }
    draws->shapes.count = kept;
}

/* NULL when there is no room. */
static struct dm_shape *get(struct dm_draws *draws, uint64_t hash, struct dm_shape *parent)
{
    struct dm_shape *shape = dm_map_pointer(&draws->by_hash, hash);
    if (shape)
        return shape;
    if (parent)
        parent->children += parent->children < UINT32_MAX;
    /* A sweep that frees little must not be repeated for every shape. */
    if (draws->shapes.count == SHAPE_LIMIT && draws->refused++ % (SHAPE_LIMIT / 16) == 0)
        sweep(draws);
    if (draws->shapes.count == SHAPE_LIMIT)
        return NULL;
    if (draws->shapes.count < SHAPE_LIMIT / 2)
        draws->refused = 0;
    shape = dm_cli_need(malloc(sizeof(*shape)));
    *shape = (struct dm_shape){.hash = hash, .parent = parent};
    dm_cli_need_memory(DM_PUSH(&draws->shapes, shape));
    dm_cli_need_memory(dm_map_insert(&draws->by_hash, hash, (uintptr_t)shape));
    return shape;
}

static void note_churn(struct dm_shape *parent)
{
    parent->churn += parent->appearances > 1 && parent->churn_turn != parent->appearances;
    parent->churn_turn = parent->appearances;
}

static void appear(struct dm_shape *shape, const struct dm_capture_record *record)
{
    if (shape->appearances && record->frame <= shape->frame) {
        shape->has_variants |= record->instances != shape->instances;
        return;
    }
    struct dm_shape *parent = shape->parent;
    if (parent) {
        shape->is_repeat = shape->appearances && shape->turn + 1 >= parent->appearances;
        shape->repeats += shape->is_repeat;
        shape->turn = parent->appearances;
        if (!shape->is_repeat)
            note_churn(parent);
    }
    shape->appearances++;
    shape->frame = record->frame;
    shape->instances = record->instances;
}

static void learn_variant(struct dm_draws *draws, struct dm_shape *shape,
                          const struct dm_capture_record *record)
{
    /* The frame's earlier draw came before anything told that there are variants. */
    const struct dm_capture_record earlier = {.frame = record->frame, .instances = shape->instances};
    for (int i = shape->children > 0; i < 2; i++) {
        const struct dm_capture_record *drawn = i ? record : &earlier;
        struct dm_shape *variant = get(draws, variant_hash(shape, drawn), shape);
        if (variant)
            appear(variant, drawn);
    }
}

static void learn(struct dm_draws *draws, struct dm_shape *shape, const struct dm_capture_record *record)
{
    if (!shape)
        return;
    appear(shape, record);
    if (shape->has_variants)
        learn_variant(draws, shape, record);
}

static struct dm_shape *find_next_mesh(struct dm_draws *draws, uint64_t hash)
{
    struct dm_shape *before = draws->latest, *mesh = before ? before->successor : NULL;
    if (!mesh || mesh->hash != hash) {
        mesh = dm_map_pointer(&draws->by_hash, hash);
        if (before)
            before->successor = mesh;
    }
    return draws->latest = mesh;
}

void dm_draws_learn(struct dm_draws *draws, const struct dm_work_key *family_key,
                    const struct dm_capture_record *record)
{
    uint64_t hash = dm_work_key_hash(family_key);
    struct dm_shape *mesh = find_next_mesh(draws, mesh_hash(hash, record));
    struct dm_shape *family = mesh ? mesh->parent : get(draws, hash, NULL);
    if (!family)
        return;
    appear(family, record);
    if (!mesh &&
        (family->children < MANY_MESHES || !churns(family) || family->appearances % ADMISSION_PERIOD == 0))
        mesh = get(draws, mesh_hash(hash, record), family);
    learn(draws, mesh, record);
    if (!mesh)
        note_churn(family);
    if (family->appearances > 1 && (!mesh || !mesh->is_repeat))
        learn(draws, get(draws, size_hash(hash, record), family), record);
}

void dm_draws_identify(const struct dm_draws *draws, struct dm_work_key *key,
                       const struct dm_capture_record *record)
{
    uint64_t hash = dm_work_key_hash(key);
    const struct dm_shape *shape = dm_map_pointer(&draws->by_hash, mesh_hash(hash, record));
    const struct dm_shape *family = shape ? shape->parent : dm_map_pointer(&draws->by_hash, hash);
    if (!family)
        return;
    if (!churns(family) || is_steady(shape)) {
        key->geometry = record->geometry;
    } else {
        shape = dm_map_pointer(&draws->by_hash, size_hash(hash, record));
        if (!is_steady(shape))
            return;
    }
    key->count = record->count;
    if (shape && shape->has_variants &&
        (!churns(shape) || is_steady(dm_map_pointer(&draws->by_hash, variant_hash(shape, record)))))
        key->instances = record->instances;
}

void dm_draws_finish(struct dm_draws *draws)
{
    dm_map_finish(&draws->by_hash, free);
    free(draws->shapes.items);
}
