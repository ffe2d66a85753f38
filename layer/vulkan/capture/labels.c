#include "layer/vulkan/capture/labels.h"

#include <string.h>

/* Beside a command buffer. */
struct labels {
    struct dm_addon addon;
    struct dm_label_balance balance;
};

static void finish_labels(void *labels)
{
    free(((struct labels *)labels)->balance.opened.items);
}

static const struct dm_addon_type labels_type = {sizeof(struct labels), NULL, finish_labels};

const struct dm_label_balance *dm_label_balance_of(const struct dm_command_buffer *buffer)
{
    const struct labels *labels = dm_addon_find(&buffer->object.addons, &labels_type);
    return labels && (labels->balance.closed || labels->balance.opened.count) ? &labels->balance : NULL;
}

void dm_label_balance_reset(const struct dm_command_buffer *buffer)
{
    struct labels *labels = dm_addon_find(&buffer->object.addons, &labels_type);
    if (labels)
        labels->balance.closed = labels->balance.opened.count = 0;
}

static void close_label(struct dm_label_balance *balance)
{
    if (!balance->opened.count) {
        balance->closed++;
        return;
    }
    const char *previous_end = memrchr(balance->opened.items, '\0', balance->opened.count - 1);
    balance->opened.count = previous_end ? (uint32_t)(previous_end + 1 - balance->opened.items) : 0;
}

static bool change(struct dm_label_balance *balance, const char *text)
{
    if (!text) {
        close_label(balance);
        return true;
    }
    uint32_t length = (uint32_t)strnlen(text, DM_CAPTURE_TEXT_LIMIT);
    if (!DM_RESERVE(&balance->opened, length + 1))
        return false;
    memcpy(balance->opened.items + balance->opened.count, text, length);
    balance->opened.count += length;
    balance->opened.items[balance->opened.count++] = '\0';
    return true;
}

bool dm_label_balance_change(struct dm_command_buffer *buffer, const char *text)
{
    struct labels *labels = dm_addon_get(&buffer->object.addons, &labels_type);
    return labels && change(&labels->balance, text);
}

bool dm_label_balance_add(struct dm_label_balance *balance, const struct dm_label_balance *later)
{
    bool added = true;
    DM_EACH_LABEL_CHANGE (text, later)
        added &= change(balance, text);
    return added;
}

const char *dm_label_balance_next(const struct dm_label_balance *balance, size_t *position)
{
    const char *text =
        *position < balance->closed ? NULL : balance->opened.items + (*position - balance->closed);
    *position += text ? strlen(text) + 1 : 1;
    return text;
}
