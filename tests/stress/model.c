#include "tests/stress/model.h"

const char *const count_ids[COUNTS] = {
    "ia.vertices",       "samples.passed", "cs.invocations",    "fs.counted_invocations",
    "cs.atomics",        "gpu.time",       "cmd.draws",         "cmd.dispatches",
    "cmd.render_passes", "cmd.barriers",   "cmd.pipeline_binds"};

void tally_add(struct tally *sum, const struct tally *part)
{
    for (int i = 0; i < COUNTS; i++)
        sum->counts[i] += part->counts[i];
    sum->doubtful |= part->doubtful;
}

static void hand_over(struct model *model)
{
    tally_add(&model->rows.items[model->rows.count - 1].tally, &model->next.tally);
    model->next.tally = (struct tally){0};
}

static void add_work(struct model *model, enum dm_record_kind kind)
{
    struct expected_row row = model->next;
    row.kind = kind;
    row.tally = (struct tally){0};
    if (!model->row_is_open || model->per == DM_PER_DRAW)
        assert_true(DM_PUSH(&model->rows, row));
    model->row_is_open = true;
    hand_over(model);
}

static void change_label(char *path, const struct event *event)
{
    size_t length = strlen(path);
    if (event->type == LABEL_BEGIN)
        snprintf(path + length, PATH_LIMIT - length, "%s%c", length ? "/" : "", event->label);
    else
        path[length > 1 ? length - 2 : 0] = '\0';
}

/* Where no timestamp can be written, time may move between the rows on either side. */
static void spread_doubt(struct model *model, const struct event *event)
{
    uint32_t untimed = event->tally.doubtful & 1 << TIME;
    if (model->rows.count)
        model->rows.items[model->rows.count - 1].tally.doubtful |= untimed;
    model->next.tally.doubtful |= model->owes_time ? 1 << TIME : 0;
    model->owes_time = untimed || (model->owes_time && event->type > FILL);
}

void model_add(struct model *model, const struct event *event)
{
    static const enum dm_record_kind actions[] = {DM_RECORD_DRAW, DM_RECORD_DISPATCH, DM_RECORD_TRANSFER};
    bool is_pass_edge = event->type == PASS_BEGIN || event->type == PASS_END;
    bool is_label_edge = event->type == LABEL_BEGIN || event->type == LABEL_END;
    if ((model->per == DM_PER_PASS && is_pass_edge) || (model->per == DM_PER_LABEL && is_label_edge))
        model->row_is_open = false;
    if (is_pass_edge)
        model->next.pass = event->type == PASS_BEGIN ? ++model->passes : 0;
    if (is_label_edge)
        change_label(model->next.label, event);

    tally_add(&model->next.tally, &event->tally);
    if (model->per == DM_PER_PASS || model->per == DM_PER_LABEL)
        spread_doubt(model, event);
    if (model->per == DM_PER_PASS && (event->type <= FILL || event->type == PASS_BEGIN))
        add_work(model, model->next.pass ? DM_RECORD_PASS : DM_RECORD_OTHER);
    else if (event->type <= FILL)
        add_work(model, model->per == DM_PER_DRAW    ? actions[event->type]
                        : model->per == DM_PER_LABEL ? DM_RECORD_LABEL
                                                     : DM_RECORD_FRAME);
}

void model_end_frame(struct model *model)
{
    /* Even a frame without an action may have a record, and a reason to flag it. */
    if (!model->rows.count || model->rows.items[model->rows.count - 1].frame != model->next.frame)
        assert_true(DM_PUSH(&model->rows, ((struct expected_row){DM_RECORD_OTHER, model->next.frame})));
    hand_over(model);
    model->next = (struct expected_row){.frame = model->next.frame + 1};
    model->passes = 0;
    model->row_is_open = false;
}
