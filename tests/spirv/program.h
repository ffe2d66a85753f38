/*
 * Random structured programs. One tree is both printed as SPIR-V assembly and evaluated here, where its
 * work is added up from the manual's weights. Nothing in this oracle reads SPIR-V.
 */
#pragma once

#include "layer/spirv/instrument.h"

enum {
    PROGRAM_FUNCTIONS = 3,
    PROGRAM_STATEMENTS = 256,
    PROGRAM_WIDTH = 131, /* Pixels or workgroups: odd, and more than two of the tiles that choose a shard. */
    PROGRAM_HEIGHT = 3,
    PROGRAM_LOCAL_SIZE = 11,
};

enum statement_kind {
    STEP,
    WORK,
    STORE,
    CALL,
    IF,
    SWITCH,
    WHILE,
    DO_WHILE,
    /* These happen when their condition holds. */
    BREAK,
    CONTINUE,
    RETURN,
    KILL,
    DEMOTE,
};

/* Statements are numbered from 1, and a statement's number is its source line. */
struct statement {
    enum statement_kind kind;
    uint32_t value, shift;
    uint32_t body, other, next;
};

struct program {
    enum dm_spirv_stage stage;
    uint32_t minor_version;
    enum {
        NO_PUSH_BLOCK,
        PUSH_BLOCK_BY_MEMBER,
        PUSH_BLOCK_AS_A_WHOLE
    } push_block;
    uint32_t functions[PROGRAM_FUNCTIONS]; /* The first statement of each. */
    uint32_t statement_count;
    struct statement statements[PROGRAM_STATEMENTS];
};

struct work {
    const char *text; /* Its result is named %r$, where $ stands for the line. */
    enum dm_spirv_counter counter;
    uint32_t amount;
};
extern const struct work program_works[];

static inline uint32_t random_below(uint64_t *state, uint32_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*state >> 32) * limit >> 32);
}

void program_generate(struct program *program, uint64_t seed);
/* The caller frees the text. */
char *program_print(const struct program *program);
/* Adds the work of every invocation to its line, or to line 0, and stores what the shader stores. */
void program_evaluate(const struct program *program, uint64_t lines[][DM_SPIRV_COUNTER_COUNT],
                      uint32_t *data);
