/* How much longer a frame takes when its shader counts. Each figure is the least CPU time of many runs. */
#include <time.h>

#include "tests/spirv/runner.h"

enum {
    RUNS = 15
};

#define FRAGMENT(body) \
    "#version 450\n" \
    "layout(binding = 0) readonly buffer Data { vec4 lights[]; };\n" \
    "layout(binding = 1) uniform sampler2D image;\n" \
    "layout(push_constant) uniform Push { int one, two, three, four; };\n" \
    "layout(location = 0) out vec4 color;\n" \
    "void main() { vec2 uv = gl_FragCoord.xy / 700;\n" body "}\n"

static const struct workload {
    const char *name;
    enum dm_spirv_stage stage;
    const char *text;
} workloads[] = {
    {"flat colour", DM_SPIRV_FRAGMENT, FRAGMENT("color = vec4(uv, 0, 1);")},
    {"one texture", DM_SPIRV_FRAGMENT, FRAGMENT("color = texture(image, uv) * uv.x;")},
    {"alpha test", DM_SPIRV_FRAGMENT, FRAGMENT("color = texture(image, uv); if (color.r < uv.x) discard;")},
    {"nine-tap blur", DM_SPIRV_FRAGMENT,
     FRAGMENT("color = vec4(0);\n"
              "for (int i = -4; i <= 4; i++) color += texture(image, uv + i * 0.01) / 9;")},
    {"four lights", DM_SPIRV_FRAGMENT,
     FRAGMENT(
         "vec3 albedo = texture(image, uv).rgb, n = normalize(texture(image, uv * 3).xyz), sum = vec3(0);\n"
         "for (int i = 0; i < four; i++) {\n"
         "    vec3 l = lights[i].xyz - vec3(uv, -1), h = normalize(normalize(l) + vec3(0, 0, 1));\n"
         "    float facing = dot(n, normalize(l));\n"
         "    if (facing > 0) sum += (albedo * facing + pow(max(dot(n, h), 0), 32)) / dot(l, l);\n"
         "}\n"
         "color = vec4(sum, 1);")},
    {"matrix product", DM_SPIRV_COMPUTE,
     "#version 450\n"
     "layout(local_size_x = 64) in;\n"
     "layout(binding = 0) buffer Data { float cells[]; };\n"
     "layout(push_constant) uniform Push { uint one; };\n"
     "void main() {\n"
     "    uint row = gl_WorkGroupID.x, column = gl_LocalInvocationID.x;\n"
     "    float sum = 0;\n"
     "    for (uint k = 0; k < 64 * one; k++) sum += cells[row * 64 + k] * cells[k * 64 + column];\n"
     "    cells[32768 + row * 64 + column] = sum;\n"
     "}\n"},
};

static double time_run(struct runner *runner, VkCommandBuffer commands)
{
    clock_t start = clock();
    runner_run(runner, commands);
    return (double)(clock() - start) * 1000 / CLOCKS_PER_SEC;
}

static void measure(struct runner *runner, const struct workload *workload)
{
    struct words module = compile(workload->text, workload->stage == DM_SPIRV_FRAGMENT ? "frag" : "comp", "");
    VkCommandBuffer variants[4] = {runner_record(runner, module, workload->stage)};
    for (int i = 1; i < 4; i++) {
        struct dm_spirv_options options = runner_options(runner, workload->stage, i != 3, i == 2);
        struct dm_spirv_result result;
        struct dm_error error;
        assert_true(dm_spirv_instrument(module.items, module.count, &options, &result, &error));
        variants[i] = runner_record(runner, words_of(&result), workload->stage);
        dm_spirv_result_finish(&result);
    }
    double least[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
    for (int run = 0; run < RUNS; run++)
        for (int i = 0; i < 4; i++)
            least[i] = fmin(least[i], time_run(runner, variants[i]));
    printf("%-16s %8.2f ms %9.2fx %14.2fx %18.2fx\n", workload->name, least[0], least[1] / least[0],
           least[2] / least[0], least[3] / least[0]);
    free(module.items);
}

/* The least that any exact count must do, by hand. */
static void measure_floor(struct runner *runner, const char *route, const char *counter)
{
    char text[1024];
    snprintf(
        text, sizeof(text),
        "#version 450\n"
        "#extension GL_KHR_shader_subgroup_basic : require\n"
        "#extension GL_EXT_buffer_reference : require\n"
        "layout(binding = 0) buffer Data { uint count; };\n"
        "layout(buffer_reference) buffer Slot { uint count; };\n"
        "layout(push_constant) uniform Push { ivec4 numbers; Slot slot; };\n"
        "layout(location = 0) out vec4 color;\n"
        "void main() { color = vec4(gl_FragCoord.xy / 700, 0, 1); if (subgroupElect()) atomicAdd(%s, 1); }\n",
        counter);
    struct words modules[] = {compile(workloads[0].text, "frag", ""),
                              compile(text, "frag", "--target-env vulkan1.1")};
    VkCommandBuffer variants[2];
    double least[2] = {INFINITY, INFINITY};
    for (int i = 0; i < 2; i++) {
        variants[i] = runner_record(runner, modules[i], DM_SPIRV_FRAGMENT);
        free(modules[i].items);
    }
    for (int turn = 0; turn < 2 * RUNS; turn++)
        least[turn % 2] = fmin(least[turn % 2], time_run(runner, variants[turn % 2]));
    printf("The flat colour with one atomic addition a subgroup, through %s: %.2fx\n", route,
           least[1] / least[0]);
}

int main(void)
{
    void *app;
    struct runner runner;
    app_setup(&app);
    runner_init(&runner, app, (VkExtent2D){512, 512}, false);
    printf("Shader counting on %s\n", runner.app->properties.deviceName);
    if (runner.subgroup_stages & VK_SHADER_STAGE_FRAGMENT_BIT) {
        measure_floor(&runner, "a descriptor", "count");
        measure_floor(&runner, "an address", "slot.count");
    }
    printf("%-16s %11s %10s %15s %19s\n", "", "original", "counting", "with hot spots", "without subgroups");
    for (size_t i = 0; i < DM_COUNT_OF(workloads); i++) {
        runner.size.height = workloads[i].stage == DM_SPIRV_COMPUTE ? 1 : 512;
        measure(&runner, &workloads[i]);
    }
    return app_teardown(&app);
}
