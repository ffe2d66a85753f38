#include "layer/vulkan/capture/records.h"

#include "layer/vulkan/capture/place.h"

static bool add_queue(struct dm_capture *capture)
{
    struct dm_records *records = DM_RESERVE(&capture->records, 1) ? calloc(1, sizeof(*records)) : NULL;
    if (!records)
        return false;
    records->record.queue = (uint16_t)capture->records.count;
    capture->records.items[capture->records.count++] = records;
    records->selection = dm_selection_create(capture->session.columns.items, capture->session.columns.count);
    if (!records->selection)
        return false;
    uint32_t widest = 1;
    DM_EACH (step, &records->selection->steps) {
        widest = DM_MAX(widest, (*step)->source->input_count);
        if (dm_channel_index(capture->device, (*step)->source) < 0)
            records->portable = *step;
    }
    records->values = calloc(capture->session.columns.count + 1, sizeof(*records->values));
    records->scratch = calloc(widest, sizeof(*records->scratch));
    return records->values && records->scratch &&
           DM_RESERVE(&records->steps, records->selection->steps.count);
}

const struct dm_selection *dm_records_create(struct dm_capture *capture)
{
    while (capture->records.count < capture->device->queues.count) {
        if (!add_queue(capture))
            return NULL;
    }
    return capture->records.count ? capture->records.items[0]->selection : NULL;
}

void dm_records_destroy(struct dm_capture *capture)
{
    DM_EACH (records, &capture->records) {
        dm_selection_destroy((*records)->selection);
        free((*records)->steps.items);
        free((*records)->skipped_labels.opened.items);
        free((*records)->values);
        free((*records)->scratch);
        free(*records);
    }
    free(capture->records.items);
}

struct dm_label_stack *dm_records_queue_labels(struct dm_capture *capture, uint32_t queue)
{
    return &capture->records.items[queue]->queue_labels;
}

bool dm_records_coming(struct dm_device *device, struct dm_execution *execution)
{
    return dm_place_take(dm_capture_of(device), execution, &dm_records_of(device, execution)->queue_labels);
}

void dm_records_buffer_unmeasured(const struct dm_command_buffer *buffer, uint32_t queue)
{
    struct dm_capture *capture = dm_capture_of(buffer->device);
    if (!dm_label_balance_add(&capture->records.items[queue]->skipped_labels, dm_label_balance_of(buffer)))
        dm_session_spoil(&capture->session);
}

void dm_records_sent(struct dm_device *device, const struct dm_execution *execution)
{
    struct dm_label_balance *waiting = &dm_records_of(device, execution)->skipped_labels;
    struct dm_place *place = dm_place_of(execution);
    if (!place)
        return;
    struct dm_label_balance spare = place->skipped_labels;
    place->skipped_labels = *waiting;
    *waiting = spare;
    waiting->closed = waiting->opened.count = 0;
}

bool dm_records_submitted(struct dm_device *device, struct dm_execution *execution, const void *chain)
{
    const struct dm_records *records = dm_records_of(device, execution);
    if (!execution->is_captured)
        return true;
    uint32_t turn = dm_capture_of(device)->recordings_keep_turns ? execution->parts.items->recording->turn
                                                                 : execution->frame;
    DM_EACH (step, &records->selection->steps) {
        if (dm_measure_of(device)->uses_channels && dm_step_runs_in(records->selection, *step, turn) &&
            !DM_PUSH(&execution->steps, *step))
            return false;
    }
    return !(dm_capture_family_needs(device, execution->lane->queue->family) & DM_INPUT(DM_IN_TIME)) ||
           dm_execution_time(device, execution);
}

static void clear_record(struct dm_records *records)
{
    DM_EACH (step, &records->steps)
        dm_step_clear(*step, 0);
    records->record = (struct dm_capture_record){
        .frame = records->frame,
        .counter_pass = records->turn % records->selection->pass_count,
        .queue = records->record.queue,
    };
    records->has_work = false;
    records->counted_pass = UINT64_MAX;
}

void dm_records_take_carried(struct dm_records *records)
{
    for (int i = 0; records->portable && i < DM_COMMAND_COUNTS; i++) {
        records->portable->deltas.values[DM_IN_DRAWS + i] += records->carried[i];
        records->carried[i] = 0;
    }
}

void dm_records_write(const struct dm_device *device, struct dm_records *records)
{
    if (!records->has_work)
        return;
    DM_EACH (step, &records->steps)
        records->record.status |= dm_step_evaluate(*step, records->values);
    dm_session_write_record(&dm_capture_of(device)->session, records->selection, &records->record,
                            records->values);
    dm_capture_of(device)->records_written++;
    clear_record(records);
}

static void end_frame(const struct dm_device *device, struct dm_records *records, uint32_t frame)
{
    if (!records->has_frame || records->frame != frame)
        return;
    dm_records_take_carried(records);
    dm_records_write(device, records);
    records->has_frame = false;
}

void dm_records_flush_frame(struct dm_session *session, uint32_t frame)
{
    const struct dm_capture *capture = (struct dm_capture *)session;
    DM_EACH (records, &capture->records)
        end_frame(capture->device, *records, frame);
}

void dm_records_set_turn(struct dm_records *records, uint32_t turn)
{
    records->turn = turn;
    records->record.counter_pass = turn % records->selection->pass_count;
    records->steps.count = 0;
    DM_EACH (step, &records->selection->steps) {
        if (dm_step_runs_in(records->selection, *step, turn))
            records->steps.items[records->steps.count++] = *step;
        if (dm_step_rotates(records->selection, *step))
            dm_step_clear(*step, 0);
    }
    memset(records->values, 0, records->selection->counter_count * sizeof(*records->values));
}

void dm_records_begin_frame(const struct dm_device *device, struct dm_records *records, uint32_t frame)
{
    end_frame(device, records, records->frame);
    records->has_frame = true;
    records->frame = frame;
    records->busy_time = records->passes_in_frame = 0;
    dm_records_set_turn(records, frame);
    clear_record(records);
}
