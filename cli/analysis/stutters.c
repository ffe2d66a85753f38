#include "cli/analysis/stutters.h"

#include <math.h>
#include <string.h>

#include "cli/command.h"

enum {
    NEIGHBOURS = 10, /* On each side. */
    FEWEST_NEIGHBOURS = 3,
    NOISE_FACTOR = 6, /* Times the neighbours' median deviation. */
    WITH_WORK = 32,   /* The worst stutters, whose GPU work is named. */
    WORK_LIMIT = 1 << 17,
    STUTTER_LIMIT = 1 << 13,
};

static const double SLOWER = 1.5, LEAST_EXCESS = 2e6;

static const enum dm_event_kind event_kinds[DM_CAUSE_GPU] = {
    DM_EVENT_COMPILE,  DM_EVENT_ALLOCATE, DM_EVENT_SWAPCHAIN, DM_EVENT_UPLOAD,
    DM_EVENT_READBACK, DM_EVENT_OWN,      DM_EVENT_OTHER};

static struct dm_witness *witness_of(struct dm_stutters *stutters, const struct dm_capture_frame *frame)
{
    struct dm_witness *witness = dm_map_pointer(&stutters->witnesses, (uint64_t)frame->frame + 1);
    if (witness)
        return witness;
    witness = dm_cli_need(calloc(1, sizeof(*witness)));
    witness->frame = frame;
    dm_cli_need_memory(dm_map_insert(&stutters->witnesses, (uint64_t)frame->frame + 1, (uintptr_t)witness));
    return witness;
}

/* Of up to NEIGHBOURS frames: the one of median length, and how far the others typically are from it. */
static const struct dm_capture_frame *find_usual(const struct dm_capture_frame *frames, uint32_t count,
                                                 double *deviation)
{
    double samples[NEIGHBOURS];
    for (uint32_t i = 0; i < count; i++)
        samples[i] = dm_frame_duration(&frames[i]);
    double median = dm_spread_of(samples, count).median.value;
    for (uint32_t i = 0; i < count; i++)
        samples[i] = fabs(samples[i] - median);
    *deviation = dm_spread_of(samples, count).median.value;
    while (dm_frame_duration(frames) != median)
        frames++;
    return frames;
}

static bool is_much_slower(double duration, double usual)
{
    return duration > SLOWER * usual && duration - usual >= LEAST_EXCESS;
}

/* NULL unless the frame stutters. It must stand out on both sides, or a lasting change would. */
static const struct dm_capture_frame *find_neighbour(const struct dm_frame_times *frames, uint32_t at)
{
    const struct dm_capture_frame *frame = &frames->kept.items[at], *usual = NULL;
    uint32_t counts[] = {DM_MIN(at, NEIGHBOURS), DM_MIN(frames->kept.count - at - 1, NEIGHBOURS)};
    double duration = dm_frame_duration(frame), shortest = duration;
    for (const struct dm_capture_frame *other = frame - counts[0]; other <= frame + counts[1]; other++)
        shortest = fmin(shortest, dm_frame_duration(other));
    for (int side = 0; side < 2 && is_much_slower(duration, shortest); side++) {
        if (counts[side] < FEWEST_NEIGHBOURS)
            continue;
        double deviation;
        const struct dm_capture_frame *found =
            find_usual(side ? frame + 1 : frame - counts[0], counts[side], &deviation);
        double median = dm_frame_duration(found);
        if (!is_much_slower(duration, median) || duration - median < NOISE_FACTOR * deviation)
            return NULL;
        if (!usual || median > dm_frame_duration(usual))
            usual = found;
    }
    return usual;
}

static struct dm_stutter compare(struct dm_stutters *stutters, const struct dm_capture_frame *frame,
                                 const struct dm_capture_frame *neighbour,
                                 const struct dm_capture_frame *earliest)
{
    const struct dm_capture_frame *busiest = frame;
    double excess = 0, most = 0;
    for (const struct dm_capture_frame *other = earliest; other <= frame; other++) {
        double more = (double)other->gpu_time - (double)neighbour->gpu_time;
        /* What has made its own frame longer is spent. */
        if (other != frame)
            more -= fmax(0, dm_frame_duration(other) - dm_frame_duration(neighbour));
        if (frame->frame - other->frame > DM_FRAMES_IN_FLIGHT || more <= 0)
            continue;
        excess += more;
        busiest = more > most ? other : busiest;
        most = fmax(most, more);
    }
    return (struct dm_stutter){.frame = frame->frame,
                               .duration = dm_frame_duration(frame),
                               .usual = dm_frame_duration(neighbour),
                               .own = witness_of(stutters, frame),
                               .neighbour = witness_of(stutters, neighbour),
                               .busiest = witness_of(stutters, busiest),
                               .gpu_excess = excess};
}

static int compare_excesses(const void *left, const void *right)
{
    const struct dm_stutter *a = left, *b = right;
    double difference = (b->duration - b->usual) - (a->duration - a->usual);
    return difference != 0 ? (difference > 0) - (difference < 0)
                           : (a->frame > b->frame) - (a->frame < b->frame);
}

static void find_outside(struct dm_stutters *stutters, const struct dm_frame_times *frames)
{
    const struct dm_capture_frame *slowest = NULL;
    DM_EACH (frame, &frames->all) {
        if ((!slowest || dm_frame_duration(frame) > dm_frame_duration(slowest)) &&
            !dm_frame_times_follow_inspection(frames, frame->frame))
            slowest = frame;
    }
    if (!slowest || !frames->typical || dm_frame_times_hold(frames, slowest->frame) ||
        !is_much_slower(dm_frame_duration(slowest), dm_frame_duration(frames->typical)))
        return;
    stutters->outside = compare(stutters, slowest, frames->typical,
                                slowest - DM_MIN(slowest - frames->all.items, DM_FRAMES_IN_FLIGHT));
    stutters->outside.busiest->keeps_work = stutters->outside.neighbour->keeps_work = true;
}

void dm_stutters_find(struct dm_stutters *stutters, const struct dm_frame_times *frames)
{
    const struct dm_capture_frame *kept = frames->kept.items;
    stutters->were_sought = frames->kept.count > FEWEST_NEIGHBOURS;
    for (uint32_t at = 0; at < frames->kept.count && stutters->all.count < STUTTER_LIMIT; at++) {
        const struct dm_capture_frame *neighbour = find_neighbour(frames, at);
        if (neighbour && !dm_frame_times_follow_inspection(frames, kept[at].frame))
            dm_cli_need_memory(DM_PUSH(&stutters->all, compare(stutters, &kept[at], neighbour,
                                                               &kept[at - DM_MIN(at, DM_FRAMES_IN_FLIGHT)])));
    }
    if (stutters->all.count)
        qsort(stutters->all.items, stutters->all.count, sizeof(*stutters->all.items), compare_excesses);
    DM_EACH (stutter, &stutters->all) {
        stutter->shares_busiest = stutter->busiest->is_busiest;
        stutter->busiest->is_busiest = true;
    }
    for (uint32_t i = 0; i < DM_MIN(stutters->all.count, WITH_WORK); i++)
        stutters->all.items[i].busiest->keeps_work = stutters->all.items[i].neighbour->keeps_work = true;
    find_outside(stutters, frames);
}

void dm_stutters_add_event(struct dm_stutters *stutters, const struct dm_capture_event *event,
                           uint32_t first_use)
{
    struct dm_witness *witness = dm_map_pointer(&stutters->witnesses, (uint64_t)event->frame + 1);
    if (!witness)
        return;
    enum dm_event_kind kind = dm_event_kind_of(event);
    struct dm_capture_event *longest = &witness->longest[kind];
    if (!witness->frame->thread || event->thread == witness->frame->thread)
        witness->event_times[kind] += dm_event_duration(event);
    else if (kind == DM_EVENT_COMPILE && first_use == event->frame)
        longest = &witness->needed_compile;
    else
        return;
    if (dm_event_duration(event) > dm_event_duration(longest))
        *longest = *event;
}

void dm_stutters_add_work(struct dm_stutters *stutters, struct dm_witness *witness,
                          const struct dm_work_key *key, struct dm_place place, double time, double runs)
{
    struct dm_work *work = dm_work_set_find(&witness->work, key);
    if (!work && stutters->kept_work == WORK_LIMIT)
        return;
    if (!work) {
        work = dm_work_set_get(&witness->work, key);
        stutters->kept_work++;
    }
    if (time >= work->longest) {
        work->longest = time;
        work->example = place;
    }
    work->time += time;
    work->elements += runs;
}

/* A frame's time, with none of it counted twice. */
static void split(const struct dm_witness *witness, double parts[DM_CAUSE_COUNT])
{
    const struct dm_capture_frame *frame = witness->frame;
    double calls = 0;
    memset(parts, 0, DM_CAUSE_COUNT * sizeof(*parts));
    for (int cause = 0; cause < DM_CAUSE_GPU; cause++)
        calls += parts[cause] = witness->event_times[event_kinds[cause]];
    parts[DM_CAUSE_WAIT] = (double)frame->wait_time;
    parts[DM_CAUSE_PRESENT] = (double)frame->present_time;
    parts[DM_CAUSE_SUBMIT] = (double)frame->submit_time;
    calls += parts[DM_CAUSE_SUBMIT];
    double rest = fmax(0, dm_frame_duration(frame) - calls - parts[DM_CAUSE_WAIT] - parts[DM_CAUSE_PRESENT]);
    if (!frame->cpu_time) {
        parts[DM_CAUSE_PROGRAM] = rest;
        return;
    }
    /* The CPU time of the calls is not known. Compiles compute throughout, and the others may block. */
    double computed = (double)frame->cpu_time - parts[DM_CAUSE_COMPILE] - parts[DM_CAUSE_OWN];
    parts[DM_CAUSE_CPU] = fmin(rest, fmax(0, computed));
    parts[DM_CAUSE_PREEMPTION] = fmin(rest - parts[DM_CAUSE_CPU], (double)frame->queued_time);
    parts[DM_CAUSE_SLEEP] = rest - parts[DM_CAUSE_CPU] - parts[DM_CAUSE_PREEMPTION];
}

/* Returns what is left of `most`. */
static double shift(double *parts, enum dm_cause from, enum dm_cause to, double most)
{
    double amount = fmin(parts[from], most);
    parts[from] -= amount;
    parts[to] += amount;
    return most - amount;
}

static void explain(struct dm_stutter *stutter)
{
    double *parts = stutter->parts, usual[DM_CAUSE_COUNT], sum = 0;
    split(stutter->own, parts);
    split(stutter->neighbour, usual);
    for (int cause = 0; cause < DM_CAUSE_COUNT; cause++)
        sum += parts[cause] = fmax(0, parts[cause] - usual[cause]);

    const struct dm_capture_event *needed = &stutter->own->needed_compile;
    uint64_t begin = DM_MAX(needed->begin, stutter->own->frame->begin);
    shift(parts, DM_CAUSE_SLEEP, DM_CAUSE_COMPILE, needed->end > begin ? (double)(needed->end - begin) : 0);

    /* These are the calls in which a thread waits for the GPU. */
    double gpu = stutter->gpu_excess;
    for (int cause = DM_CAUSE_WAIT; cause <= DM_CAUSE_SUBMIT; cause++)
        gpu = shift(parts, cause, DM_CAUSE_GPU, gpu);
    gpu = shift(parts, DM_CAUSE_READBACK, DM_CAUSE_GPU, gpu);
    /* It may also wait through another thread, but a GPU that was merely a little slower is no reason. */
    if (2 * gpu > parts[DM_CAUSE_SLEEP])
        shift(parts, DM_CAUSE_SLEEP, DM_CAUSE_GPU, gpu);

    /* Other parts may have shrunk, as a wait for vertical sync does. */
    for (int cause = 0; cause < DM_CAUSE_COUNT && sum > 0; cause++)
        parts[cause] *= (stutter->duration - stutter->usual) / sum;
}

void dm_stutters_explain(struct dm_stutters *stutters)
{
    DM_EACH (stutter, &stutters->all)
        explain(stutter);
    if (stutters->outside.own)
        explain(&stutters->outside);
}

static void destroy_witness(void *witness)
{
    dm_work_set_finish(&((struct dm_witness *)witness)->work);
    free(witness);
}

void dm_stutters_finish(struct dm_stutters *stutters)
{
    dm_map_finish(&stutters->witnesses, destroy_witness);
    free(stutters->all.items);
}

enum dm_cause dm_stutter_cause(const struct dm_stutter *stutter)
{
    enum dm_cause largest = DM_CAUSE_PROGRAM;
    for (int cause = 0; cause < DM_CAUSE_COUNT; cause++)
        largest = stutter->parts[cause] > stutter->parts[largest] ? (enum dm_cause)cause : largest;
    return largest;
}

const struct dm_capture_event *dm_stutter_event(const struct dm_stutter *stutter, enum dm_cause cause)
{
    if (cause >= DM_CAUSE_GPU && cause != DM_CAUSE_WAIT)
        return NULL;
    const struct dm_witness *own = stutter->own;
    const struct dm_capture_event *event =
        &own->longest[cause == DM_CAUSE_WAIT ? DM_EVENT_WAIT : event_kinds[cause]];
    if (cause == DM_CAUSE_COMPILE && dm_event_duration(&own->needed_compile) > dm_event_duration(event))
        event = &own->needed_compile;
    return event->end ? event : NULL;
}

/* A draw that grew has other arguments, so it stands in for the costliest of its family that went missing. */
static const struct dm_work *find_forerunner(const struct dm_stutter *stutter, const struct dm_work *work)
{
    struct dm_work_key family = dm_work_family(&work->key);
    const struct dm_work *found = NULL;
    DM_EACH (each, &stutter->neighbour->work.all) {
        struct dm_work_key other = dm_work_family(&(*each)->key);
        if (!memcmp(&family, &other, sizeof(other)) &&
            !dm_work_set_find(&stutter->busiest->work, &(*each)->key) &&
            (!found || (*each)->time > found->time))
            found = *each;
    }
    return found;
}

const struct dm_work *dm_stutter_work(const struct dm_stutter *stutter, const struct dm_work **usual)
{
    const struct dm_work *grown = NULL;
    double most = 0;
    if (!stutter->neighbour->keeps_work)
        return NULL;
    DM_EACH (each, &stutter->busiest->work.all) {
        const struct dm_work *before = dm_work_set_find(&stutter->neighbour->work, &(*each)->key);
        double growth = (*each)->time - (before ? before->time : 0);
        if (growth > most) {
            most = growth;
            grown = *each;
            *usual = before;
        }
    }
    if (grown && !*usual)
        *usual = find_forerunner(stutter, grown);
    return grown;
}

static const struct {
    const char *id, *name;
} causes[DM_CAUSE_COUNT] = {
    [DM_CAUSE_COMPILE] = {"compile", "compiling"},
    [DM_CAUSE_ALLOCATE] = {"allocate", "memory allocation"},
    [DM_CAUSE_SWAPCHAIN] = {"swapchain", "making a swapchain"},
    [DM_CAUSE_UPLOAD] = {"upload", "uploading"},
    [DM_CAUSE_READBACK] = {"readback", "reading back"},
    [DM_CAUSE_OWN] = {"own", "Drawmeter's own work"},
    [DM_CAUSE_OTHER_CALL] = {"other", "other driver calls"},
    [DM_CAUSE_GPU] = {"gpu", "GPU work"},
    [DM_CAUSE_WAIT] = {"wait", "waiting"},
    [DM_CAUSE_PRESENT] = {"present", "presentation"},
    [DM_CAUSE_SUBMIT] = {"submit", "submitting"},
    [DM_CAUSE_CPU] = {"cpu", "the program's own CPU time"},
    [DM_CAUSE_PREEMPTION] = {"preemption", "waiting for a free core"},
    [DM_CAUSE_SLEEP] = {"sleep", "the program sleeping or blocked"},
    [DM_CAUSE_PROGRAM] = {"program", "the program's own time"},
};

const char *dm_cause_name(enum dm_cause cause)
{
    return causes[cause].name;
}

const char *dm_cause_id(enum dm_cause cause)
{
    return causes[cause].id;
}
