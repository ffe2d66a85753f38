#include "layer/gl/inspection.h"

#include "layer/gl/loading/thunks.h"
#include "layer/gl/measure/meter.h"
#include "layer/gl/measure/streams.h"

static void report(const struct dm_gl_kind *kind, const struct dm_gl_inspection *inspection)
{
    char driver[256];
    snprintf(driver, sizeof(driver), "%s%s", kind->is_es ? "" : "OpenGL ", dm_gl_string(GL_VERSION));
    inspection->on_device(inspection->context, dm_gl_string(GL_RENDERER), driver);

    bool has_time = kind->supplied & DM_INPUT(DM_IN_TIME),
         has_statistics = kind->supplied & DM_STATISTICS_INPUTS;
    bool has_samples = kind->supplied & DM_OCCLUSION_INPUTS;
    const struct dm_finding findings[] = {
        {"timestamps", has_time,
         has_time ? "gpu.time" : "no timer queries; sampled counters wait for the GPU at each end of a range",
         NULL},
        {"pipeline statistics", has_statistics,
         has_statistics ? "vertices, primitives and shader invocations"
                        : "the context lacks GL_ARB_pipeline_statistics_query",
         NULL},
        {"occlusion", has_samples, has_samples ? "samples.passed" : "the context cannot count samples", NULL},
    };
    for (size_t i = 0; i < DM_COUNT_OF(findings); i++)
        inspection->on_finding(inspection->context, &findings[i]);
    DM_EACH (finding, &dm_gl_probe()->findings)
        inspection->on_finding(inspection->context, finding);
    DM_EACH (counter, &kind->catalog.listed)
        inspection->on_counter(inspection->context, &(*counter)->info, (*counter)->source->name);
}

DM_EXPORT dm_gl_inspect_function drawmeter_gl_inspect;

bool drawmeter_gl_inspect(const struct dm_gl_inspection *inspection)
{
    DM_GL_ENTER();
    const struct dm_gl_context *context = dm_gl_context();
    if (context)
        report(context->kind, inspection);
    return context;
}
