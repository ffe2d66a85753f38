#include "layer/vulkan/sources/shaders/easel.h"

#include <string.h>

/* The frame's own, else an empty one, else the newer, so that the other can drain. */
static struct dm_canvas *choose(struct dm_easel *easel, uint32_t frame)
{
    struct dm_canvas *first = &easel->canvases[0], *second = &easel->canvases[1];
    if (second->draws.count && second->frame == frame)
        return second;
    if (!first->draws.count || first->frame == frame)
        return first;
    return !second->draws.count || second->frame > first->frame ? second : first;
}

static bool provide(struct dm_canvas *canvas, const struct dm_device *device)
{
    if (canvas->buffer.bytes)
        return true;
    struct dm_buffer buffer = {0};
    if (dm_buffer_init(&buffer, device, sizeof(struct dm_spirv_canvas),
                       DM_BUFFER_ADDRESSED | DM_BUFFER_MAPPED) != VK_SUCCESS) {
        dm_buffer_finish(&buffer, device);
        return false;
    }
    memset(buffer.bytes, 0, sizeof(struct dm_spirv_canvas));
    canvas->buffer = buffer;
    return true;
}

struct dm_loan dm_easel_lend(struct dm_easel *easel, uint32_t frame, uint32_t draw_count)
{
    struct dm_loan loan = {0};
    dm_lock(&easel->lock, DM_LOCK_SHADERS);
    struct dm_canvas *canvas = choose(easel, frame);
    if (draw_count < DM_CANVAS_DRAWS - canvas->draws.count && provide(canvas, easel->device) &&
        DM_RESERVE(&canvas->draws, draw_count)) {
        loan = (struct dm_loan){canvas, canvas->draws.count + 1};
        memset(canvas->draws.items + canvas->draws.count, 0, draw_count * sizeof(*canvas->draws.items));
        canvas->draws.count += draw_count;
        canvas->frame = frame;
        canvas->borrowers++;
    }
    dm_unlock(&easel->lock, DM_LOCK_SHADERS);
    return loan;
}

void dm_easel_place(struct dm_easel *easel, struct dm_loan loan, uint32_t index, struct dm_marked_draw draw)
{
    dm_lock(&easel->lock, DM_LOCK_SHADERS);
    loan.canvas->draws.items[loan.first_draw - 1 + index] = draw;
    dm_unlock(&easel->lock, DM_LOCK_SHADERS);
}

void dm_easel_take_back(struct dm_easel *easel, struct dm_loan *loan)
{
    if (!loan->canvas)
        return;
    dm_lock(&easel->lock, DM_LOCK_SHADERS);
    loan->canvas->borrowers--;
    dm_unlock(&easel->lock, DM_LOCK_SHADERS);
    loan->canvas = NULL;
}

/* A submit of an inspected frame waits meanwhile, which is better than taking memory for another canvas. */
void dm_easel_drain(struct dm_easel *easel)
{
    dm_lock(&easel->lock, DM_LOCK_SHADERS);
    for (size_t i = 0; i < DM_COUNT_OF(easel->canvases); i++) {
        struct dm_canvas *canvas = &easel->canvases[i];
        if (canvas->borrowers || !canvas->draws.count)
            continue;
        dm_canvas_drain(canvas->buffer.bytes, canvas->draws.items, canvas->draws.count,
                        easel->device->writer);
        canvas->draws.count = 0;
    }
    dm_unlock(&easel->lock, DM_LOCK_SHADERS);
}

void dm_easel_finish(struct dm_easel *easel)
{
    for (size_t i = 0; i < DM_COUNT_OF(easel->canvases); i++) {
        struct dm_canvas *canvas = &easel->canvases[i];
        if (canvas->buffer.bytes)
            dm_buffer_finish(&canvas->buffer, easel->device);
        free(canvas->draws.items);
    }
}
