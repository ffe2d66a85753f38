/* Every feature and source of the layer, from the driver up to the application. See core/feature.h. */
#include "layer/vulkan/core/feature.h"

/* clang-format off */
#define FEATURES(X) \
    X(objects) X(events) X(compiler) \
    X(oa) X(shaders) X(streams) X(driver) \
    X(measure) X(submit) X(gates) \
    X(capture) X(inspect) X(extension)
/* clang-format on */

#define DECLARE(name) extern struct dm_feature dm_##name##_feature;
#define LIST(name) &dm_##name##_feature,
FEATURES(DECLARE)
struct dm_feature *const dm_features[DM_FEATURE_LIMIT + 1] = {FEATURES(LIST)};
