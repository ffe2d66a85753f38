#pragma once

#include "metrics/table.h"

/*
 * Opens an image and uses it as a device would: lists it, plans all of it and evaluates each pass. Promises
 * that the plan is sound, and that the fast evaluator agrees with the plain one. False if it is refused.
 */
bool evaluate_image(const void *image, size_t size, struct dm_error *error);
