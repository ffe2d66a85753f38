/* Runs `drawmeter report` on the capture of a test application. */
#pragma once

#include "tests/vulkan/captured.h"

/* After capture_read. The text lasts until the next call. */
const char *report_of_capture(const char *option);
