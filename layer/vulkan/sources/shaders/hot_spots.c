#include "layer/vulkan/sources/shaders/hot_spots.h"

#include <string.h>

#include "base/log.h"
#include "base/thread.h"
#include "layer/capture/writer.h"
#include "layer/vulkan/device.h"

enum {
    SLAB_TALLIES = 1 << 15,
    /* Shaders that run at once should not share a cache line. */
    LINE_TALLIES = 8,
    SPARE_KEY = 1,
};

static bool add_slab(struct dm_hot_spots *spots, size_t tallies)
{
    struct dm_addressed_buffer slab = {0};
    if (dm_addressed_buffer_init(&slab, spots->device, tallies * sizeof(uint64_t), true) != VK_SUCCESS ||
        !DM_PUSH(&spots->slabs, slab)) {
        dm_addressed_buffer_finish(&slab, spots->device);
        return false;
    }
    memset(slab.bytes, 0, tallies * sizeof(uint64_t));
    spots->slab_room = tallies;
    return true;
}

static struct dm_tallies *create_tallies(struct dm_hot_spots *spots, uint64_t key, const char *shader,
                                         uint32_t count)
{
    size_t room = ((size_t)count + LINE_TALLIES - 1) / LINE_TALLIES * LINE_TALLIES;
    struct dm_tallies *tallies = calloc(1, sizeof(*tallies) + count * sizeof(tallies->totals[0]));
    if (!tallies || !DM_RESERVE(&spots->all, 1) ||
        (spots->slab_room <= room && !add_slab(spots, DM_MAX(room, SLAB_TALLIES))) ||
        !dm_map_insert(&spots->by_key, key, (uintptr_t)tallies)) {
        dm_warn("out of memory for hot spots; some shaders will have none");
        free(tallies);
        return NULL;
    }
    const struct dm_addressed_buffer *slab = &spots->slabs.items[spots->slabs.count - 1];
    spots->slab_room -= room;
    snprintf(tallies->shader, sizeof(tallies->shader), "%s", shader);
    tallies->address = slab->address + spots->slab_room * sizeof(uint64_t);
    tallies->halves = (const _Atomic uint32_t *)slab->bytes + 2 * spots->slab_room;
    tallies->count = count;
    spots->all.items[spots->all.count++] = tallies;
    return tallies;
}

struct dm_tallies *dm_tallies_get(struct dm_hot_spots *spots, uint64_t key, const char *shader,
                                  uint32_t count)
{
    pthread_mutex_lock(&spots->mutex);
    struct dm_tallies *tallies = dm_map_pointer(&spots->by_key, key);
    if (!tallies)
        tallies = create_tallies(spots, key, shader, count);
    pthread_mutex_unlock(&spots->mutex);
    return tallies && tallies->count == count ? tallies : NULL;
}

void dm_tallies_describe(struct dm_hot_spots *spots, struct dm_tallies *tallies,
                         struct dm_spirv_result *result)
{
    pthread_mutex_lock(&spots->mutex);
    if (!tallies->places.sites) {
        tallies->places = *result;
        tallies->places.words = NULL;
        result->arena = (struct dm_arena){0};
    }
    pthread_mutex_unlock(&spots->mutex);
}

VkDeviceAddress dm_spare_slot_address(struct dm_hot_spots *spots)
{
    const struct dm_tallies *spare =
        dm_tallies_get(spots, SPARE_KEY, "", sizeof(struct dm_spirv_slot) / sizeof(uint64_t));
    return spare ? spare->address : 0;
}

/* Shaders may be running. With the high half read first, a carry on its way makes the value too low. */
static void read_news(struct dm_tallies *tallies)
{
    for (size_t i = 0; i < tallies->count; i++) {
        uint64_t total = (uint64_t)tallies->halves[2 * i + 1] << 32;
        total |= tallies->halves[2 * i];
        tallies->totals[i].news = total > tallies->totals[i].written ? total - tallies->totals[i].written : 0;
        tallies->totals[i].written += tallies->totals[i].news;
    }
}

static void write_news(struct dm_writer *writer, struct dm_tallies *tallies)
{
    if (!tallies->was_bound)
        return;
    read_news(tallies);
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

void dm_tallies_write(struct dm_hot_spots *spots, struct dm_tallies *tallies)
{
    pthread_mutex_lock(&spots->mutex);
    write_news(spots->device->writer, tallies);
    pthread_mutex_unlock(&spots->mutex);
}

void dm_hot_spots_write(struct dm_hot_spots *spots)
{
    pthread_mutex_lock(&spots->mutex);
    DM_EACH (tallies, &spots->all)
        write_news(spots->device->writer, *tallies);
    pthread_mutex_unlock(&spots->mutex);
}

void dm_hot_spots_write_if_due(struct dm_hot_spots *spots)
{
    if (!spots->device->writer || dm_now() < spots->next_write)
        return;
    spots->next_write = dm_deadline(DM_SECOND);
    dm_hot_spots_write(spots);
}

void dm_hot_spots_finish(struct dm_hot_spots *spots)
{
    DM_EACH (tallies, &spots->all)
        dm_spirv_result_finish(&(*tallies)->places);
    DM_EACH (slab, &spots->slabs)
        dm_addressed_buffer_finish(slab, spots->device);
    dm_map_finish(&spots->by_key, free);
    free(spots->all.items);
    free(spots->slabs.items);
}
