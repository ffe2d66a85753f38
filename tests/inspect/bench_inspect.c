/* What inspecting one 1080p frame of 2,000 draws in 10 passes adds to the file and to the host's memory. */
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/inspect/inspected.h"

enum {
    WIDTH = 1920,
    HEIGHT = 1080,
    PASSES = 10,
    COLUMNS = 20,
    ROWS = 10,
    FRAMES = 3,
};

struct cost {
    double file, host; /* In MB. */
};

/* The draws tile the target, and every pass overwrites the last, which is the dearest way. */
static void record_pass(VkCommandBuffer commands, VkPipeline pipeline, const struct image *image,
                        uint32_t pass)
{
    /* Three bits of noise in each channel. */
    const float grain = 8.0F / 255;
    VkRenderingAttachmentInfo target = attachment_of(image);
    prepare(commands, image);
    begin_rendering(commands, image->size, &target, NULL, 0);
    for (int32_t i = 0; i < COLUMNS * ROWS; i++) {
        VkRect2D tile = {{i % COLUMNS * (WIDTH / COLUMNS), i / COLUMNS * (HEIGHT / ROWS)},
                         {WIDTH / COLUMNS, HEIGHT / ROWS}};
        aim(commands, pipeline, tile, ((uint32_t)i * 0x1357bd + pass * 0x2468a) & 0x7f7f7f, 0);
        vkCmdPushConstants(commands, paint_layout, VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT,
                           offsetof(struct paint, grain), sizeof(grain), &grain);
        vkCmdDraw(commands, 3, 1, 0, 0);
    }
    vkCmdEndRendering(commands);
}

static void run(struct app *app, const char *frames, VkFormat format)
{
    inspect_start_instance(app, frames, (struct options){.no_validation = true});
    inspect_start_device(app);
    struct image image = image_create(app, (struct image){format, {WIDTH, HEIGHT}});
    VkPipeline pipeline = pipeline_for(app, &image, NULL);
    for (int frame = 0; frame < FRAMES; frame++) {
        VkCommandBuffer commands = record_once(app);
        for (uint32_t pass = 0; pass < PASSES; pass++)
            record_pass(commands, pipeline, &image, pass);
        finish_frame(app, commands);
        vkFreeCommandBuffers(app->device, app->command_pool, 1, &commands);
    }
    inspect_read(app);
    for (uint32_t pass = 1; *frames && pass <= PASSES; pass++)
        assert_true(picture_of(2, pass)->size && picture_of(2, pass)->scale == 1);
}

/* In a process of its own, for its peak memory. */
static struct cost measure(const char *frames, VkFormat format)
{
    void *app;
    capture_setup(&app);
    fflush(stdout);
    pid_t child = fork();
    if (!child) {
        run(app, frames, format);
        _exit(0);
    }
    int status;
    struct rusage usage;
    struct stat file;
    if (wait4(child, &status, 0, &usage) < 0 || status || stat(capture_path("c.dmc"), &file)) {
        fprintf(stderr, "the run failed, or a picture was scaled down or left out\n");
        exit(1);
    }
    inspect_teardown(&app);
    return (struct cost){(double)file.st_size / 1e6, (double)usage.ru_maxrss * 1024 / 1e6};
}

int main(void)
{
    const VkFormat formats[] = {RGBA8, VK_FORMAT_R16G16B16A16_SFLOAT};
    for (size_t i = 0; i < DM_COUNT_OF(formats); i++) {
        struct cost plain = measure("", formats[i]), inspecting = measure("2", formats[i]);
        printf("inspecting a 1080p frame of 2,000 draws in 10 passes, %s: file +%.1f MB (target: under 50), "
               "host +%.0f MB (target: under 256)\n",
               i ? "16-bit floats" : "8 bits", inspecting.file - plain.file, inspecting.host - plain.host);
    }
    return 0;
}
