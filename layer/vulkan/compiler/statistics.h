/* Asks the driver's compiler about a pipeline, through VK_KHR_pipeline_executable_properties. */
#pragma once

#include "capture_file/writer.h"
#include "layer/vulkan/objects/pipeline.h"

struct dm_compiler_functions {
    PFN_vkGetPipelineExecutablePropertiesKHR list_executables;
    PFN_vkGetPipelineExecutableStatisticsKHR list_statistics;
};

struct dm_statistics {
    DM_ARRAY(struct dm_capture_statistic) list; /* Without the pipeline's name. */
};

/* For a pipeline that was created to capture them. False when memory ran out, or the driver failed. */
bool dm_statistics_read(const struct dm_device *device, const struct dm_compiler_functions *functions,
                        const struct dm_pipeline *pipeline, struct dm_statistics *statistics);
