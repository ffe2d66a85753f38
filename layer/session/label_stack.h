/* Open debug labels, as one path. A zeroed stack is empty and valid. Text beyond the limit is cut. */
#pragma once

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "capture_file/format.h"

struct dm_label_stack {
    char path[DM_CAPTURE_TEXT_LIMIT + 1];
    uint16_t starts[64]; /* Where the path ended before each label. */
    uint32_t depth;      /* May pass the capacity of `starts`; deeper labels are left out of the path. */
    uint32_t changes;
};

static inline void dm_label_push(struct dm_label_stack *stack, const char *text)
{
    if (stack->depth < DM_COUNT_OF(stack->starts)) {
        size_t length = strlen(stack->path);
        stack->starts[stack->depth] = (uint16_t)length;
        snprintf(stack->path + length, sizeof(stack->path) - length, "%s%s", stack->depth ? "/" : "", text);
    }
    stack->depth++;
    stack->changes++;
}

static inline void dm_label_pop(struct dm_label_stack *stack)
{
    stack->changes++;
    if (stack->depth && --stack->depth < DM_COUNT_OF(stack->starts))
        stack->path[stack->starts[stack->depth]] = '\0';
}

/* NULL text pops. */
static inline void dm_label_change(struct dm_label_stack *stack, const char *text)
{
    if (text)
        dm_label_push(stack, text);
    else
        dm_label_pop(stack);
}

static inline const char *dm_label_innermost(const struct dm_label_stack *stack)
{
    uint32_t depth = DM_MIN(stack->depth, (uint32_t)DM_COUNT_OF(stack->starts));
    const char *text = stack->path + (depth ? stack->starts[depth - 1] : 0);
    return text + (depth > 1 && *text);
}
