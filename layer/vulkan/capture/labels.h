/*
 * What a command buffer does to its queue's labels, all told. It is kept for buffers that are not captured
 * too, since a label that they open or close may lie around work that is.
 */
#pragma once

#include "layer/vulkan/objects/command_buffer.h"

struct dm_label_balance {
    uint32_t closed;       /* Labels of earlier command buffers, */
    DM_ARRAY(char) opened; /* and then its own that stay open: each ends in a NUL. */
};

/* NULL when its labels balance. */
const struct dm_label_balance *dm_label_balance_of(const struct dm_command_buffer *buffer);
void dm_label_balance_reset(const struct dm_command_buffer *buffer);
/* These two return false when memory ran out. NULL text ends the innermost label. */
bool dm_label_balance_change(struct dm_command_buffer *buffer, const char *text);
bool dm_label_balance_add(struct dm_label_balance *balance, const struct dm_label_balance *later);

/* Goes through the changes that have the same effect. `balance` may be NULL. */
#define DM_EACH_LABEL_CHANGE(text, balance) \
    for (size_t at_ = 0; (balance) && at_ < (balance)->closed + (size_t)(balance)->opened.count;) \
        for (const char *text = dm_label_balance_next(balance, &at_), *once_ = ""; once_; once_ = NULL)

const char *dm_label_balance_next(const struct dm_label_balance *balance, size_t *position);
