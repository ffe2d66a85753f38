#include "metrics/source.h"

dm_probe_function *const dm_stream_probes[] = {
    NULL,
};
