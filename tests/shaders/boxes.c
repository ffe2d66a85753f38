#include "tests/shaders/boxes.h"

#include "capture_file/blobs.h"

struct found found;

int teardown(void **state)
{
    free(found.footprints.items);
    free(found.gaps.items);
    memset(&found, 0, sizeof(found));
    unsetenv("DRAWMETER_SHADERS");
    return capture_teardown(state);
}

void start(struct rig *rig, struct app *app, const char *frames, struct options options)
{
    setenv("DRAWMETER_INSPECT", frames, 1);
    capture_start_app(app, "draw", options);
    rig->scene.size = rig->scene.size ? rig->scene.size : SIZE;
    rig->scene.has_single_use_secondaries = true;
    rig_equip(rig, app, NULL);
    rig->graphics_layout = rig_layout(rig, VK_SHADER_STAGE_ALL_GRAPHICS, PUSH_SIZE);
    end_frame(app, 0, NULL);
}

VkPipeline tinting(const struct rig *rig)
{
    return rig_pipeline(rig, (struct recipe){{BOX_VERT, TINT_FRAG}});
}

void draw_at(const struct rig *rig, VkCommandBuffer commands, struct box box, uint32_t instances, float depth,
             uint32_t spacing)
{
    float half = (float)rig->scene.size / 2;
    float values[] = {(float)box.x / half - 1,
                      (float)box.y / half - 1,
                      (float)(box.x + box.width) / half - 1,
                      (float)(box.y + box.height) / half - 1,
                      depth,
                      (float)spacing / half};
    vkCmdPushConstants(commands, rig->graphics_layout, VK_SHADER_STAGE_ALL_GRAPHICS, 0, PUSH_SIZE, values);
    vkCmdDraw(commands, 6, instances, 0, 0);
}

void draw(const struct rig *rig, VkCommandBuffer commands, struct box box, uint32_t instances)
{
    draw_at(rig, commands, box, instances, 0, 0);
}

void barrier(VkCommandBuffer commands)
{
    VkMemoryBarrier all = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                           VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, NULL,
                         0, NULL);
}

void end_pass(const struct rig *rig, VkCommandBuffer commands)
{
    VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {SIZE, SIZE, 1}};
    scene_end(&rig->scene, commands);
    barrier(commands);
    if (rig->scene.samples == VK_SAMPLE_COUNT_1_BIT)
        vkCmdCopyImageToBuffer(commands, rig->scene.image, VK_IMAGE_LAYOUT_GENERAL, rig->scene.buffer, 1,
                               &region);
    barrier(commands);
    OK(vkEndCommandBuffer(commands));
}

void run_frame(const struct rig *rig, VkCommandBuffer commands)
{
    end_frame(rig->app, 1, &commands);
    OK(vkQueueWaitIdle(rig->app->queue));
}

static bool contains(struct box box, uint32_t x, uint32_t y)
{
    return x - box.x < box.width && y - box.y < box.height;
}

void expect_picture(const struct rig *rig, struct box one, struct box other)
{
    for (uint32_t y = 0; y < SIZE; y++) {
        for (uint32_t x = 0; x < SIZE; x++)
            assert_int_equal(rig->scene.words[y * SIZE + x],
                             contains(one, x, y) || contains(other, x, y) ? 0xff000000 | y << 8 | x : 0);
    }
}

void read_capture(const struct rig *rig)
{
    capture_read(rig->app);
    dm_reader_rewind(captured.reader);
    for (struct dm_entries entries; dm_reader_next(captured.reader, &entries);) {
        for (uint32_t i = 0; i < entries.count; i++) {
            const struct dm_capture_blob *blob = dm_entry_at(&entries, i);
            const struct dm_capture_event *event = dm_entry_at(&entries, i);
            if (entries.type == DM_BLOCK_BLOB && blob->kind == DM_BLOB_FOOTPRINT)
                assert_true(DM_PUSH(&found.footprints, *blob));
            if (entries.type == DM_BLOCK_GAPS)
                assert_true(DM_PUSH(&found.gaps, *(const struct dm_capture_gap *)dm_entry_at(&entries, i)));
            if (entries.type == DM_BLOCK_EVENTS && event->kind == DM_EVENT_OWN)
                found.twins += event->calls;
        }
    }
}

const struct dm_capture_record *draw_record(uint32_t frame, uint32_t index, uint32_t *position)
{
    *position = 0;
    DM_EACH (row, &captured.rows) {
        if (row->record.frame == frame && row->record.kind == DM_RECORD_DRAW && !index--)
            return &row->record;
        *position += row->record.frame == frame;
    }
    fail_msg("frame %u has too few draws", frame);
    return NULL;
}

const struct dm_capture_blob *footprint_of(uint32_t frame, uint32_t index)
{
    uint32_t position, pass = draw_record(frame, index, &position)->pass;
    DM_EACH (blob, &found.footprints) {
        if (blob->frame == frame && blob->position == position && blob->pass == pass)
            return blob;
    }
    fail_msg("draw %u of frame %u has no footprint", index, frame);
    return NULL;
}

uint32_t *pixels_in(const struct dm_capture_blob *blob, struct box box)
{
    struct dm_error error;
    assert_memory_equal(&((struct box){blob->x, blob->y, blob->width, blob->height}), &box, sizeof(box));
    uint32_t *pixels = dm_blob_pixels(captured.reader, blob, &error);
    if (!pixels)
        fail_msg("%s", error.message);
    return pixels;
}

void expect_holed(uint32_t frame, uint32_t index, struct box box, uint32_t count, struct box hole)
{
    const struct dm_capture_blob *blob = footprint_of(frame, index);
    uint32_t *pixels = pixels_in(blob, box);
    assert_true(blob->scale <= 1);
    for (uint32_t i = 0; i < box.width * box.height; i++)
        assert_int_equal(pixels[i], contains(hole, box.x + i % box.width, box.y + i / box.width) ? 0 : count);
    free(pixels);
}

void expect_footprint(uint32_t frame, uint32_t index, struct box box, uint32_t count)
{
    expect_holed(frame, index, box, count, (struct box){0});
}

void expect_nothing(uint32_t frame, uint32_t index, const char *reason)
{
    const struct dm_capture_blob *blob = footprint_of(frame, index);
    assert_int_equal(blob->size | blob->x | blob->y | blob->width | blob->height, 0);
    assert_string_equal(text(blob->note), reason);
}
