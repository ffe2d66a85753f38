/*
 * An inspected frame. The target is read back after each command, which gives the pixels that the command
 * changed, and at the end of a pass its picture.
 */
#pragma once

#include "layer/gl/measure/call.h"
#include "layer/gl/measure/context.h"

struct dm_gl_record;

/* Before the command's record begins, and after that is written. */
void dm_gl_inspect_before(struct dm_gl_context *context, const struct dm_gl_call *call);
void dm_gl_inspect_after(struct dm_gl_context *context, const struct dm_gl_record *record);
/* Stores the last picture, and frees the rest. Issues no GL command, and takes a context that inspects
 * nothing. */
void dm_gl_inspect_end(struct dm_gl_context *context);
