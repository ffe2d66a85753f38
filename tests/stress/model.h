/* What a stream of commands must measure as, by arithmetic alone. */
#pragma once

#include "layer/session/session.h"
#include "tests/vulkan/captured.h"

enum count {
    VERTICES,
    SAMPLES,
    INVOCATIONS,
    FRAGMENTS,
    ATOMICS,
    TIME, /* Known on the mock driver alone. */
    DRAWS,
    DISPATCHES,
    PASSES,
    BARRIERS,
    BINDS,
    COUNTS
};

enum {
    GPU_COUNTS = (1 << DRAWS) - 1,
    PATH_LIMIT = 32
};

extern const char *const count_ids[COUNTS];

struct tally {
    uint64_t counts[COUNTS];
    uint32_t doubtful; /* Bits of the counts that the manual allows to be partial. */
};

struct event {
    enum {
        DRAW,
        DISPATCH,
        FILL,
        STATE,
        PASS_BEGIN,
        PASS_END,
        LABEL_BEGIN,
        LABEL_END
    } type;
    char label;
    struct tally tally;
};

struct expected_row {
    enum dm_record_kind kind;
    uint32_t frame, pass;
    char label[PATH_LIMIT];
    struct tally tally;
};

/* The records that one queue's work must leave in a capture. */
struct model {
    enum dm_granularity per;
    bool knows_time;
    bool shares_frames; /* Other threads end them too, at any time. */
    DM_ARRAY(struct expected_row) rows;

    struct expected_row next; /* Where the work stands, and what no row has taken yet. */
    uint32_t passes;
    bool row_is_open, owes_time;
};

void tally_add(struct tally *sum, const struct tally *part);
/* In the order in which they run. */
void model_add(struct model *model, const struct event *event);
void model_end_frame(struct model *model);

/* Whether these checks have met a status that only a fault excuses. */
bool faults_seen(void);
/* They fail the test, naming `where`. */
void check_query(const struct model *model, struct result result, const struct tally *expected,
                 const char *where);
/* False if a fault stopped the capture before it had written anything. */
bool capture_read_remains(uint32_t first_frame);
/* Against `captured`. After a fault, work may be missing where the file says so. */
void check_capture(const struct model *model, uint32_t queue, const char *where);
