/* Compares what the layer measured with the model. */
#include <inttypes.h>
#include <sys/stat.h>

#include "tests/stress/model.h"

struct measured {
    uint64_t counts[COUNTS], status;
    uint32_t present; /* Bits of the counts that were selected. */
};

static _Thread_local char complaint[256];
static _Thread_local bool has_seen_fault;

bool faults_seen(void)
{
    return has_seen_fault;
}

#define COMPLAIN(...) (snprintf(complaint, sizeof(complaint), __VA_ARGS__), false)

/* Only the counts in `compared` need agree. A flagged count is the sum of what was measured. */
static bool agrees(const struct model *model, const struct measured *seen, const struct tally *expected,
                   uint32_t compared)
{
    uint32_t allowed = (seen->present & (1 << FRAGMENTS | 1 << ATOMICS) ? DM_STATUS_PERTURBED : 0) |
                       (seen->present & expected->doubtful ? DM_STATUS_PARTIAL : 0);
    has_seen_fault |= seen->status & ~allowed;
    allowed |= fault_has_come() ? DM_STATUS_PARTIAL | DM_STATUS_INVALID : 0;
    uint32_t excused = !(seen->status & (DM_STATUS_PARTIAL | DM_STATUS_INVALID)) ? 0
                       : fault_has_come()                                        ? GPU_COUNTS
                                                                                 : expected->doubtful;
    if (seen->status & ~allowed)
        return COMPLAIN("status is %" PRIu64 " without cause", seen->status);
    compared &= seen->present & ~(model->knows_time && !(excused & 1 << TIME) ? 0 : 1 << TIME);
    for (int i = 0; i < COUNTS; i++) {
        if (compared >> i & 1 && seen->counts[i] != expected->counts[i] &&
            !(excused >> i & 1 && seen->counts[i] < expected->counts[i]))
            return COMPLAIN("%s is %" PRIu64 ", not %" PRIu64 ", with status %" PRIu64, count_ids[i],
                            seen->counts[i], expected->counts[i], seen->status);
    }
    return true;
}

void check_query(const struct model *model, struct result result, const struct tally *expected,
                 const char *where)
{
    struct measured seen = {.status = count_of(result, "status")};
    for (uint32_t column = 0; column < result.pool->count; column++) {
        for (int i = 0; i < COUNTS; i++) {
            if (!strcmp(result.pool->ids[column], count_ids[i])) {
                seen.counts[i] = result.values[column].uint64;
                seen.present |= 1U << i;
            }
        }
    }
    if (!agrees(model, &seen, expected, ~0U))
        fail_msg("%s: %s", where, complaint);
}

bool capture_read_remains(uint32_t first_frame)
{
    struct stat file;
    if (fault_has_come() &&
        (stat(capture_path("c.dmc"), &file) || file.st_size <= (off_t)sizeof(struct dm_capture_header)))
        return false;
    capture_read_file("c.dmc", first_frame);
    assert_true(dm_reader_is_finished(captured.reader) || fault_has_come());
    return true;
}

static struct measured measured_in(uint32_t row)
{
    struct measured seen = {.status = captured.rows.items[row].record.status};
    assert_int_equal(cell(row, "status"), seen.status);
    for (int i = 0; i < COUNTS; i++) {
        if (dm_reader_find_column(captured.reader, count_ids[i]) >= 0) {
            seen.counts[i] = cell(row, count_ids[i]);
            seen.present |= 1U << i;
        }
    }
    return seen;
}

/* The model does not say which stretches without a draw or a dispatch get a record of their own. */
static bool is_modelled(enum dm_record_kind kind, const uint64_t *counts)
{
    return kind == DM_RECORD_TRANSFER || kind == DM_RECORD_PASS || counts[DRAWS] || counts[DISPATCHES];
}

static bool row_agrees(const struct model *model, uint32_t row, const struct expected_row *expected)
{
    const struct dm_capture_record *record = &captured.rows.items[row].record;
    const char *label = text(record->label);
    struct measured seen = measured_in(row);
    if (record->kind != expected->kind)
        return COMPLAIN("it is a %s, not a %s", dm_record_kind_name(record->kind),
                        dm_record_kind_name(expected->kind));
    if (!model->shares_frames && record->frame != expected->frame)
        return COMPLAIN("it is in frame %u, not %u", record->frame, expected->frame);
    if (!model->shares_frames && model->per <= DM_PER_PASS && record->pass != expected->pass)
        return COMPLAIN("it is in pass %u, not %u", record->pass, expected->pass);
    /* Without memory, a name may be left out. */
    if ((model->per == DM_PER_DRAW || model->per == DM_PER_LABEL) && strcmp(label, expected->label) != 0 &&
        !(fault_has_come() && !*label))
        return COMPLAIN("its label is \"%s\", not \"%s\"", label, expected->label);
    bool knows_state = model->per == DM_PER_FRAME || (model->per == DM_PER_DRAW && !model->shares_frames);
    return agrees(model, &seen, &expected->tally, knows_state ? ~0U : (1 << PASSES) - 1);
}

static const struct expected_row *next_modelled(const struct model *model, uint32_t *position)
{
    while (*position < model->rows.count) {
        const struct expected_row *row = &model->rows.items[(*position)++];
        if (is_modelled(row->kind, row->tally.counts))
            return row;
    }
    return NULL;
}

static bool admits_gap(uint32_t first, uint32_t end)
{
    DM_EACH (frame, &captured.frames) {
        if (frame->frame >= first && frame->frame < end && frame->status & DM_STATUS_PARTIAL) {
            assert_true(fault_has_come());
            return has_seen_fault = true;
        }
    }
    return false;
}

static void check_rows(const struct model *model, uint32_t queue, const char *where)
{
    uint32_t position = 0;
    for (uint32_t row = 0; row < captured.rows.count; row++) {
        const struct dm_capture_record *record = &captured.rows.items[row].record;
        if (record->queue != queue || !is_modelled(record->kind, measured_in(row).counts) ||
            (fault_has_come() && record->status & DM_STATUS_INVALID) ||
            admits_gap(record->frame, record->frame + 1))
            continue;
        const struct expected_row *expected = next_modelled(model, &position);
        if (!expected)
            fail_msg("%s: record %u is one too many", where, row);
        if (row_agrees(model, row, expected))
            continue;
        char first[sizeof(complaint)];
        memcpy(first, complaint, sizeof(first));
        do
            expected = fault_has_come() ? next_modelled(model, &position) : NULL;
        while (expected && !row_agrees(model, row, expected));
        if (!expected)
            fail_msg("%s: record %u, in frame %u: %s", where, row, record->frame, first);
    }
    if (!fault_has_come() && next_modelled(model, &position))
        fail_msg("%s: records are missing", where);
}

static bool has_frame(uint32_t number)
{
    DM_EACH (frame, &captured.frames) {
        if (frame->frame == number)
            return true;
    }
    return false;
}

/* Of frames from `first` to before `end`. */
static void check_sums(const struct model *model, uint32_t queue, uint32_t first, uint32_t end,
                       const char *where)
{
    struct tally expected = {0};
    struct measured sum = {0};
    DM_EACH (row, &model->rows) {
        if (row->frame >= first && row->frame < end)
            tally_add(&expected, &row->tally);
    }
    for (uint32_t row = 0; row < captured.rows.count; row++) {
        const struct dm_capture_record *record = &captured.rows.items[row].record;
        if (record->queue != queue || record->frame < first || record->frame >= end)
            continue;
        struct measured seen = measured_in(row);
        for (int i = 0; i < COUNTS; i++)
            sum.counts[i] += seen.counts[i];
        sum.status |= seen.status;
        sum.present = seen.present;
    }
    bool admits_loss =
        sum.status & DM_STATUS_INVALID || !sum.present || !has_frame(first) || admits_gap(first, end);
    has_seen_fault |= sum.status & DM_STATUS_INVALID;
    if (fault_has_come() && admits_loss)
        return;
    if (!sum.present)
        sum.present = 1 << DRAWS | 1 << DISPATCHES;
    /* A frame without an action may have no record to count its barriers in. */
    bool knows_state = !model->shares_frames && expected.counts[DRAWS] + expected.counts[DISPATCHES];
    if (!agrees(model, &sum, &expected, knows_state ? ~0U : (1 << PASSES) - 1))
        fail_msg("%s: in the sum of frame %u: %s", where, first, complaint);
}

void check_capture(const struct model *model, uint32_t queue, const char *where)
{
    if (!model->shares_frames || model->per == DM_PER_DRAW)
        check_rows(model, queue, where);
    if (model->shares_frames)
        check_sums(model, queue, 0, UINT32_MAX, where);
    for (uint32_t frame = 1; !model->shares_frames && frame < model->next.frame; frame++)
        check_sums(model, queue, frame, frame + 1, where);
}
