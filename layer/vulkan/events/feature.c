#include "layer/vulkan/core/feature.h"

struct dm_feature dm_events_feature;
