#include "layer/vulkan/sources/shaders/tallies.h"

#include <string.h>

#include "base/log.h"
#include "base/thread.h"
#include "capture_file/writer.h"
#include "layer/vulkan/sources/shaders/barrier.h"

enum {
    SLAB_TALLIES = 1 << 15,
    /* Shaders that run at once should not share a cache line. */
    LINE_TALLIES = 8,
    SPARE_KEY = 1,
};

/* Beside an execution. */
struct copying {
    struct dm_addon addon;
    struct dm_tally_store *store; /* NULL unless it copies. */
};

static void finish_slab(const struct dm_tally_store *store, const struct dm_tally_slab *slab)
{
    dm_buffer_finish(&slab->live, store->device);
    dm_buffer_finish(&slab->copy, store->device);
}

static bool add_slab(struct dm_tally_store *store, size_t tallies)
{
    struct dm_tally_slab slab = {.size = tallies * sizeof(uint64_t)};
    if (dm_buffer_init(&slab.live, store->device, slab.size, DM_BUFFER_ADDRESSED | DM_BUFFER_MAPPED) !=
            VK_SUCCESS ||
        dm_buffer_init(&slab.copy, store->device, slab.size, DM_BUFFER_MAPPED) != VK_SUCCESS ||
        !DM_PUSH(&store->slabs, slab)) {
        finish_slab(store, &slab);
        return false;
    }
    memset(slab.live.bytes, 0, slab.size);
    memset(slab.copy.bytes, 0, slab.size);
    store->slab_room = tallies;
    return true;
}

static struct dm_tallies *create_tallies(struct dm_tally_store *store, uint64_t key, const char *shader,
                                         uint32_t count)
{
    size_t room = ((size_t)count + LINE_TALLIES - 1) / LINE_TALLIES * LINE_TALLIES;
    struct dm_tallies *tallies = calloc(1, sizeof(*tallies) + count * sizeof(tallies->totals[0]));
    if (!tallies || !DM_RESERVE(&store->all, 1) ||
        (store->slab_room <= room && !add_slab(store, DM_MAX(room, SLAB_TALLIES))) ||
        !dm_map_insert(&store->by_key, key, (uintptr_t)tallies)) {
        dm_warn("out of memory for hot spots; some shaders will have none");
        free(tallies);
        return NULL;
    }
    const struct dm_tally_slab *slab = &store->slabs.items[store->slabs.count - 1];
    store->slab_room -= room;
    snprintf(tallies->shader, sizeof(tallies->shader), "%s", shader);
    tallies->address = slab->live.address + store->slab_room * sizeof(uint64_t);
    tallies->halves = (const _Atomic uint32_t *)slab->live.bytes + 2 * store->slab_room;
    tallies->copied_halves = (const _Atomic uint32_t *)slab->copy.bytes + 2 * store->slab_room;
    tallies->count = count;
    store->all.items[store->all.count++] = tallies;
    return tallies;
}

struct dm_tallies *dm_tallies_get(struct dm_tally_store *store, uint64_t key, const char *shader,
                                  uint32_t count)
{
    dm_lock(&store->lock, DM_LOCK_SHADERS);
    struct dm_tallies *tallies = dm_map_pointer(&store->by_key, key);
    if (!tallies)
        tallies = create_tallies(store, key, shader, count);
    dm_unlock(&store->lock, DM_LOCK_SHADERS);
    return tallies && tallies->count == count ? tallies : NULL;
}

void dm_tallies_describe(struct dm_tally_store *store, struct dm_tallies *tallies,
                         struct dm_spirv_result *result)
{
    dm_lock(&store->lock, DM_LOCK_SHADERS);
    if (!tallies->places.sites) {
        tallies->places = *result;
        tallies->places.words = NULL;
        result->arena = (struct dm_arena){0};
    }
    dm_unlock(&store->lock, DM_LOCK_SHADERS);
}

VkDeviceAddress dm_spare_slot_address(struct dm_tally_store *store)
{
    const struct dm_tallies *spare =
        dm_tallies_get(store, SPARE_KEY, "", sizeof(struct dm_spirv_slot) / sizeof(uint64_t));
    return spare ? spare->address : 0;
}

/* Shaders may be running. With the high half read first, a carry on its way makes the value too low. */
static void read_news(struct dm_tallies *tallies, const _Atomic uint32_t *halves)
{
    for (size_t i = 0; i < tallies->count; i++) {
        uint64_t total = (uint64_t)halves[2 * i + 1] << 32;
        total |= halves[2 * i];
        tallies->totals[i].news = total > tallies->totals[i].written ? total - tallies->totals[i].written : 0;
        tallies->totals[i].written += tallies->totals[i].news;
    }
}

static void write_news(struct dm_writer *writer, struct dm_tallies *tallies, const _Atomic uint32_t *halves)
{
    if (!tallies->was_bound)
        return;
    read_news(tallies, halves);
    for (uint32_t i = 0; i < tallies->places.site_count; i++) {
        const struct dm_spirv_site *site = &tallies->places.sites[i];
        uint64_t runs = tallies->totals[site->tally].news;
        struct dm_capture_hot_spot spot = {
            .line = site->line,
            .alu_ops = runs * site->cost[DM_SPIRV_ALU_OPS],
            .texture_ops = runs * site->cost[DM_SPIRV_TEXTURE_OPS],
            .buffer_bytes =
                runs * ((uint64_t)site->cost[DM_SPIRV_BYTES_READ] + site->cost[DM_SPIRV_BYTES_WRITTEN]),
        };
        if (!spot.alu_ops && !spot.texture_ops && !spot.buffer_bytes)
            continue;
        spot.shader = dm_writer_string(writer, tallies->shader);
        spot.function = dm_writer_string(writer, site->function);
        spot.file = dm_writer_string(writer, site->file);
        dm_writer_hot_spot(writer, &spot);
    }
}

void dm_tallies_write(struct dm_tally_store *store, struct dm_tallies *tallies)
{
    dm_lock(&store->lock, DM_LOCK_SHADERS);
    write_news(store->device->writer, tallies, tallies->halves);
    dm_unlock(&store->lock, DM_LOCK_SHADERS);
}

void dm_tally_store_write(struct dm_tally_store *store)
{
    dm_lock(&store->lock, DM_LOCK_SHADERS);
    DM_EACH (tallies, &store->all)
        write_news(store->device->writer, *tallies, (*tallies)->halves);
    dm_unlock(&store->lock, DM_LOCK_SHADERS);
}

static void clear_copying(void *addon)
{
    struct copying *copying = addon;
    if (copying->store)
        copying->store->is_copying = false;
    copying->store = NULL;
}

static const struct dm_addon_type copying_type = {.size = sizeof(struct copying), .clear = clear_copying};

static bool copies(const struct dm_execution *execution)
{
    const struct copying *copying = dm_addon_find(&execution->addons, &copying_type);
    return copying && copying->store;
}

void dm_tally_store_submitted(struct dm_tally_store *store, struct dm_execution *execution)
{
    const struct dm_device *device = store->device;
    VkQueueFlags flags = device->gpu->families[execution->lane->queue->family].properties.queueFlags;
    if (!device->writer || !(flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) ||
        dm_now() < store->next_copy)
        return;
    struct copying *copying = dm_addon_get(&execution->addons, &copying_type);
    if (copying && !atomic_exchange(&store->is_copying, true)) {
        copying->store = store;
        store->next_copy = dm_deadline(DM_SECOND);
    }
}

void dm_tally_store_copy(struct dm_tally_store *store, const struct dm_execution *execution)
{
    if (!copies(execution))
        return;
    dm_shader_barrier(store->device, execution->epilogue);
    dm_lock(&store->lock, DM_LOCK_SHADERS);
    DM_EACH (slab, &store->slabs)
        store->device->next.CmdCopyBuffer(execution->epilogue, slab->live.buffer, slab->copy.buffer, 1,
                                          &(VkBufferCopy){.size = slab->size});
    dm_unlock(&store->lock, DM_LOCK_SHADERS);
    dm_shader_barrier(store->device, execution->epilogue);
}

void dm_tally_store_harvested(struct dm_tally_store *store, const struct dm_execution *execution)
{
    if (!copies(execution))
        return;
    dm_lock(&store->lock, DM_LOCK_SHADERS);
    DM_EACH (tallies, &store->all)
        write_news(store->device->writer, *tallies, (*tallies)->copied_halves);
    dm_unlock(&store->lock, DM_LOCK_SHADERS);
}

void dm_tally_store_finish(struct dm_tally_store *store)
{
    DM_EACH (tallies, &store->all)
        dm_spirv_result_finish(&(*tallies)->places);
    DM_EACH (slab, &store->slabs)
        finish_slab(store, slab);
    dm_map_finish(&store->by_key, free);
    free(store->all.items);
    free(store->slabs.items);
}
