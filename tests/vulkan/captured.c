#include "tests/vulkan/captured.h"

#include <glob.h>

/* After the prototypes, which this header would hide. */
#include "layer/vulkan/core/compat.h"

struct captured captured;
static char directory[64];

const char *capture_path(const char *name)
{
    static char path[128];
    snprintf(path, sizeof(path), "%s/%s", directory, name);
    return path;
}

static void forget(void)
{
    if (captured.reader)
        dm_reader_close(captured.reader);
    free(captured.rows.items);
    free(captured.frames.items);
    free(captured.gaps.items);
    free(captured.events.items);
    captured = (struct captured){0};
}

int capture_setup(void **state)
{
    strcpy(directory, "/tmp/drawmeter-capture-XXXXXX");
    assert_non_null(mkdtemp(directory));
    setenv("DRAWMETER_CAPTURE", capture_path("c.dmc"), 1);
    return app_setup(state);
}

int capture_teardown(void **state)
{
    int result = app_teardown(state);
    forget();
    glob_t files;
    for (size_t i = 0, found = !glob(capture_path("*"), 0, NULL, &files); found && i < files.gl_pathc; i++)
        remove(files.gl_pathv[i]);
    globfree(&files);
    remove(directory);
    const char *variables[] = {"DRAWMETER_PER",     "DRAWMETER_COUNTERS", "DRAWMETER_FRAMES",
                               "DRAWMETER_TRIGGER", "DRAWMETER_INSPECT",  "DRAWMETER_WAIT_LIMIT_MS"};
    for (size_t i = 0; i < DM_COUNT_OF(variables); i++)
        unsetenv(variables[i]);
    return result;
}

void capture_start_app(struct app *app, const char *per, struct options options)
{
    static struct dm_frame_boundary feature;
    feature =
        (struct dm_frame_boundary){DM_STRUCTURE_TYPE_FRAME_BOUNDARY_FEATURES, options.device_chain, VK_TRUE};
    remove(capture_path("c.dmc"));
    setenv("DRAWMETER_PER", per, 1);
    options.extensions[0] = DM_FRAME_BOUNDARY_EXTENSION_NAME;
    options.device_chain = &feature;
    /* Validation 1.3.239 does not know that extension, and would drop its structures before we saw them. */
    options.no_validation |= validation_is_above() && !getenv("DM_TEST_VALIDATION_IS_CURRENT");
    app_start(app, options);
    assert_true(app_has_extension(app, DM_FRAME_BOUNDARY_EXTENSION_NAME));
}

void capture_start(struct app *app, struct scene *scene, const char *per, struct options options)
{
    capture_start_app(app, per, options);
    scene_init(scene, app);
    end_frame(app, 0, NULL);
}

void end_frame(struct app *app, uint32_t count, const VkCommandBuffer *commands)
{
    union {
        struct dm_frame_boundary start;
        uint64_t whole[11];
    } boundary = {.whole = {0}};
    boundary.start.sType = DM_STRUCTURE_TYPE_FRAME_BOUNDARY;
    boundary.start.flags = DM_FRAME_BOUNDARY_FRAME_END_BIT;
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, &boundary, .commandBufferCount = count,
                         .pCommandBuffers = commands};
    OK(vkQueueSubmit(app->queue, 1, &info, VK_NULL_HANDLE));
}

VkCommandBuffer begin_with(struct app *app, VkCommandBufferUsageFlags usage)
{
    VkCommandBuffer commands = commands_allocate(app, app->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    OK(vkBeginCommandBuffer(
        commands, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, usage}));
    return commands;
}

VkCommandBuffer record_quad(const struct scene *scene, uint32_t columns, VkCommandBufferUsageFlags usage)
{
    VkCommandBuffer commands = begin_with(scene->app, usage);
    scene_begin(scene, commands, 0);
    scene_draw(scene, commands, columns);
    scene_end(scene, commands);
    OK(vkEndCommandBuffer(commands));
    return commands;
}

void capture_read_file(const char *name, uint32_t first_frame)
{
    struct dm_error error;
    forget();
    captured.reader = dm_reader_open(capture_path(name), &error);
    if (!captured.reader)
        fail_msg("%s", error.message);
    for (struct dm_entries entries; dm_reader_next(captured.reader, &entries);) {
        for (uint32_t i = 0; i < entries.count; i++) {
            const struct dm_capture_frame *frame = dm_entry_at(&entries, i);
            struct row row = {0};
            if (entries.type == DM_BLOCK_FRAMES && frame->frame >= first_frame)
                assert_true(DM_PUSH(&captured.frames, *frame));
            const struct dm_capture_gap *gap = dm_entry_at(&entries, i);
            const struct dm_capture_event *event = dm_entry_at(&entries, i);
            if (entries.type == DM_BLOCK_GAPS && gap->frame >= first_frame)
                assert_true(DM_PUSH(&captured.gaps, *gap));
            if (entries.type == DM_BLOCK_EVENTS && event->frame >= first_frame)
                assert_true(DM_PUSH(&captured.events, *event));
            if (entries.type == DM_BLOCK_RECORDS &&
                ((struct row *)memcpy(&row, frame, entries.stride))->record.frame >= first_frame)
                assert_true(DM_PUSH(&captured.rows, row));
        }
    }
}

void capture_read(struct app *app)
{
    app_stop(app);
    capture_read_file("c.dmc", 1);
    assert_true(dm_reader_is_finished(captured.reader));
}

const char *text(uint32_t string)
{
    return dm_reader_text(captured.reader, string);
}

void assert_gap(uint32_t frame, const char *reason, const char *counters)
{
    assert_true(captured.gaps.count == 1 && captured.gaps.items);
    assert_int_equal(captured.gaps.items->frame, frame);
    assert_contains(text(captured.gaps.items->reason), reason);
    assert_string_equal(text(captured.gaps.items->counters), counters);
    bool has_frame = false;
    DM_EACH (each, &captured.frames) {
        has_frame |= each->frame == frame;
        assert_int_equal(each->status, each->frame == frame && !*counters ? DM_STATUS_PARTIAL : 0);
    }
    assert_true(has_frame);
}

static union dm_value value_at(uint32_t row, const char *id)
{
    int column = dm_reader_find_column(captured.reader, id);
    assert_true(column >= 0 && row < captured.rows.count && captured.rows.items);
    return captured.rows.items[row].values[column];
}

uint64_t cell(uint32_t row, const char *id)
{
    return value_at(row, id).integer;
}

double real_cell(uint32_t row, const char *id)
{
    return value_at(row, id).real;
}

uint64_t column_sum(const char *id)
{
    uint64_t sum = 0;
    for (uint32_t row = 0; row < captured.rows.count; row++)
        sum += cell(row, id);
    return sum;
}

void name_object(struct app *app, VkObjectType type, uint64_t handle, const char *name)
{
    VkDebugUtilsObjectNameInfoEXT info = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL, type,
                                          handle, name};
    OK(INSTANCE_CALL(app, vkSetDebugUtilsObjectNameEXT)(app->device, &info));
}

void begin_label(struct app *app, VkCommandBuffer commands, const char *label)
{
    DEVICE_CALL(app, vkCmdBeginDebugUtilsLabelEXT)
    (commands, &(VkDebugUtilsLabelEXT){VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, NULL, label});
}

void end_label(struct app *app, VkCommandBuffer commands)
{
    DEVICE_CALL(app, vkCmdEndDebugUtilsLabelEXT)(commands);
}
