#include "layer/vulkan/sources/shaders/footprints.h"

#include "layer/vulkan/sources/shaders/barrier.h"
#include "layer/vulkan/submit/deltas.h"

/* Beside a recording. */
struct actions {
    struct dm_addon addon;
    DM_ARRAY(struct dm_noted_action) list;
    bool perturbs, has_tickets;
};

/* Beside an inspected execution. */
struct marking {
    struct dm_addon addon;
    struct dm_easel *easel;
    struct dm_loan loan;
    DM_ARRAY(uint32_t) firsts; /* Where each part's actions start in the loan, or REPEATED. */
};

#define REPEATED UINT32_MAX

static void clear_actions(void *addon)
{
    struct actions *actions = addon;
    actions->list.count = 0;
    actions->perturbs = actions->has_tickets = false;
}

static void finish_actions(void *addon)
{
    free(((struct actions *)addon)->list.items);
}

static void clear_marking(void *addon)
{
    struct marking *marking = addon;
    dm_easel_take_back(marking->easel, &marking->loan);
    marking->firsts.count = 0;
}

static void finish_marking(void *addon)
{
    free(((struct marking *)addon)->firsts.items);
}

static const struct dm_addon_type actions_type = {sizeof(struct actions), clear_actions, finish_actions};
static const struct dm_addon_type marking_type = {sizeof(struct marking), clear_marking, finish_marking};

bool dm_footprints_note(struct dm_recording *recording, struct dm_noted_action action, bool perturbs)
{
    struct actions *actions = dm_addon_get(&recording->addons, &actions_type);
    if (!actions)
        return false;
    actions->perturbs |= perturbs;
    actions->has_tickets |= action.ticket.slab != NULL;
    return DM_PUSH(&actions->list, action);
}

static const struct actions *actions_of(const struct dm_part *part)
{
    static const struct actions none;
    const struct actions *actions = dm_addon_find(&part->recording->addons, &actions_type);
    return actions ? actions : &none;
}

/* Both runs would show the same ticket. */
static bool is_repeated(const struct dm_execution *execution, const struct dm_part *part)
{
    if (!part->recording->is_simultaneous)
        return false;
    DM_EACH (other, &execution->parts) {
        if (other != part && other->recording == part->recording)
            return true;
    }
    return false;
}

bool dm_footprints_submitted(struct dm_easel *easel, struct dm_execution *execution)
{
    bool has_tickets = false;
    DM_EACH (part, &execution->parts) {
        execution->is_perturbed |= actions_of(part)->perturbs;
        has_tickets |= actions_of(part)->has_tickets;
    }
    if (!execution->is_inspected || !has_tickets)
        return true;
    struct marking *marking = dm_addon_get(&execution->addons, &marking_type);
    if (!marking || !DM_RESERVE(&marking->firsts, execution->parts.count))
        return false;
    uint32_t count = 0;
    DM_EACH (part, &execution->parts) {
        marking->firsts.items[marking->firsts.count++] = is_repeated(execution, part) ? REPEATED : count;
        count += actions_of(part)->list.count;
    }
    marking->easel = easel;
    marking->loan = dm_easel_lend(marking->easel, execution->frame, count);
    return true;
}

/* NULL unless the execution has a canvas to mark. */
static struct marking *marking_of(const struct dm_execution *execution)
{
    struct marking *marking = dm_addon_find(&execution->addons, &marking_type);
    return marking && marking->loan.canvas ? marking : NULL;
}

enum entry {
    THE_CANVAS,
    ITS_NUMBER,
    NO_NUMBER
};

static void fill_in_tickets(const struct dm_device *device, const struct dm_execution *execution,
                            VkCommandBuffer commands, enum entry entry)
{
    const struct marking *marking = marking_of(execution);
    for (uint32_t i = 0; i < marking->firsts.count; i++) {
        const struct actions *actions = actions_of(&execution->parts.items[i]);
        for (uint32_t j = 0; marking->firsts.items[i] != REPEATED && j < actions->list.count; j++) {
            struct dm_ticket ticket = actions->list.items[j].ticket;
            if (ticket.slab && entry == THE_CANVAS)
                device->next.CmdUpdateBuffer(commands, ticket.slab->buffer.buffer,
                                             ticket.offset + offsetof(struct dm_spirv_ticket, canvas),
                                             sizeof(VkDeviceAddress), &marking->loan.canvas->buffer.address);
            else if (ticket.slab)
                device->next.CmdFillBuffer(
                    commands, ticket.slab->buffer.buffer,
                    ticket.offset + offsetof(struct dm_spirv_ticket, draw), sizeof(uint32_t),
                    entry == ITS_NUMBER ? marking->loan.first_draw + marking->firsts.items[i] + j : 0);
        }
    }
    dm_shader_barrier(device, commands);
}

/* The canvas goes in first, so that not even a run on another queue can see a number without it. */
void dm_footprints_prologue_recorded(struct dm_device *device, const struct dm_execution *execution)
{
    if (!marking_of(execution))
        return;
    dm_shader_barrier(device, execution->prologue);
    fill_in_tickets(device, execution, execution->prologue, THE_CANVAS);
    fill_in_tickets(device, execution, execution->prologue, ITS_NUMBER);
}

void dm_footprints_epilogue_recorded(struct dm_device *device, const struct dm_execution *execution)
{
    if (!marking_of(execution))
        return;
    dm_shader_barrier(device, execution->epilogue);
    fill_in_tickets(device, execution, execution->epilogue, NO_NUMBER);
}

static int compare_index(const void *index, const void *action)
{
    uint32_t wanted = *(const uint32_t *)index, found = ((const struct dm_noted_action *)action)->index;
    return (wanted > found) - (wanted < found);
}

static void leave_out(struct dm_writer *writer, struct dm_record_place place, uint32_t reason)
{
    struct dm_capture_blob blob = {.kind = DM_BLOB_FOOTPRINT,
                                   .frame = place.frame,
                                   .position = place.position,
                                   .pass = place.pass,
                                   .note = reason};
    dm_writer_image(writer, blob, NULL);
}

void dm_footprints_action_harvested(struct dm_reading *reading, const struct dm_part *part, uint32_t index,
                                    struct dm_record_place place)
{
    struct dm_writer *writer = reading->device->writer;
    const struct actions *actions = actions_of(part);
    const struct dm_noted_action *action =
        actions->list.count
            ? bsearch(&index, actions->list.items, actions->list.count, sizeof(*action), compare_index)
            : NULL;
    if (action && !action->is_draw)
        return;
    if (!action || !action->ticket.slab) {
        leave_out(writer, place,
                  action ? action->reason
                         : dm_writer_string(writer, "it was recorded before its frame was chosen"));
        return;
    }
    const struct marking *marking = marking_of(reading->execution);
    uint32_t first = marking ? marking->firsts.items[part - reading->execution->parts.items] : 0;
    if (!marking)
        leave_out(writer, place, dm_writer_string(writer, "memory for footprints ran out"));
    else if (first == REPEATED)
        leave_out(writer, place,
                  dm_writer_string(writer, "its command buffer runs more than once in one submit"));
    else
        dm_easel_place(
            marking->easel, marking->loan, first + (uint32_t)(action - actions->list.items),
            (struct dm_marked_draw){true, place.frame, place.position, place.pass, action->caveat});
}

void dm_footprints_inspection_harvested(struct dm_reading *reading)
{
    struct marking *marking = marking_of(reading->execution);
    if (!marking)
        return;
    dm_easel_take_back(marking->easel, &marking->loan);
    dm_easel_drain(marking->easel);
}
