#include "metrics/import/oa/postfix.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/array.h"
#include "metrics/compiler/equation.h"

enum {
    STACK_LIMIT = 64,
    LENGTH_LIMIT = 8192,
};

/* From the loosest. Whatever is looser than a sum is bracketed inside another operator, for the reader. */
enum binding {
    LOOSE,
    SUM,
    PRODUCT,
    OPERAND,
};

enum rule {
    TO_INTEGER, /* C arithmetic, then truncated. */
    TO_REAL,    /* C arithmetic, then made a float. */
    INTEGERS,   /* The operands are truncated first. */
    REALS,      /* The infix operator makes its operands floats. */
    TRUTH,
};

static const struct operator_entry {
    const char *postfix, *infix;
    enum binding binding; /* OPERAND for a function. */
    enum rule rule;
} operators[] = {
    {"UADD", "+", SUM, TO_INTEGER},       {"USUB", "-", SUM, TO_INTEGER},
    {"UMUL", "*", PRODUCT, TO_INTEGER},   {"UDIV", "//", PRODUCT, INTEGERS},
    {"UMIN", "min", OPERAND, TO_INTEGER}, {"UMAX", "max", OPERAND, TO_INTEGER},
    {"FADD", "+", SUM, TO_REAL},          {"FSUB", "-", SUM, TO_REAL},
    {"FMUL", "*", PRODUCT, TO_REAL},      {"FDIV", "/", PRODUCT, REALS},
    {"FMIN", "min", OPERAND, TO_REAL},    {"FMAX", "max", OPERAND, TO_REAL},
    {"AND", "&", LOOSE, INTEGERS},        {"OR", "|", LOOSE, INTEGERS},
    {"<<", "<<", LOOSE, INTEGERS},        {">>", ">>", LOOSE, INTEGERS},
    {"UGT", ">", LOOSE, TRUTH},           {"UGTE", ">=", LOOSE, TRUTH},
    {"ULT", "<", LOOSE, TRUTH},           {"ULTE", "<=", LOOSE, TRUTH},
    {"&&", "&&", LOOSE, TRUTH},           {"||", "||", LOOSE, TRUTH},
};

/* "#" stands for a number. */
static const char *const variables[] = {
    "EuCoresTotalCount",
    "VectorEngineTotalCount",
    "EuSlicesTotalCount",
    "SliceTotalCount",
    "SliceMask",
    "EuSubslicesTotalCount",
    "XeCoreTotalCount",
    "EuDualSubslicesTotalCount",
    "SubsliceMask",
    "DualSubsliceMask",
    "XeCoreMask",
    "GtSlice#",
    "GtSlice#XeCore#",
    "GtXeCore#",
    "EuThreadsCount",
    "VectorEngineThreadsCount",
    "GpuTimestampFrequency",
    "GpuMinFrequency",
    "GpuMaxFrequency",
    "SkuRevisionId",
    "QueryMode",
    "L3BankTotalCount",
    "L3NodeTotalCount",
    "SqidiTotalCount",
    "ComputeEngineTotalCount",
    "CopyEngineTotalCount",
    "GeometryPipeTotalCount",
    "DepthPipeTotalCount",
    "ColorPipeTotalCount",
};

struct term {
    const char *text;
    enum binding binding;
    bool is_real;
    json_int_t bank_size;    /* Not 0 for a bank's name, which only READ takes. */
    const char *signed_text; /* For FSUB of two integers, which wraps: the difference that does not. */
    unsigned depth;          /* Of its operators. */
};

struct translation {
    const struct dm_oa_scope *scope;
    struct term stack[STACK_LIMIT];
    unsigned depth;
    struct dm_error *error;
};

json_t *dm_oa_import_inputs(void)
{
    return json_pack("{s:i s:i s:i s:i s:i s:i s:i}", "GPU_TIME", 1, "GPU_CLOCK", 1, "A", 45, "B", 8, "C", 8,
                     "PERFCNT", 2, "PEC", 64);
}

static bool matches(const char *pattern, const char *name)
{
    for (; *pattern; pattern++) {
        size_t length = *pattern == '#' ? strspn(name, "0123456789") : *name == *pattern;
        if (!length)
            return false;
        name += length;
    }
    return !*name;
}

static bool is_variable(const char *name)
{
    for (size_t i = 0; i < DM_COUNT_OF(variables); i++) {
        if (matches(variables[i], name))
            return true;
    }
    return false;
}

/* Running out of memory is noticed at the end, through the arena. */
static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static struct term convert(struct dm_arena *arena, struct term term, bool to_real)
{
    if (term.is_real == to_real)
        return term;
    const char *text = dm_arena_printf(arena, "%s(%s)", to_real ? "float" : "uint", term.text);
    return (struct term){or_empty(text), OPERAND, .is_real = to_real};
}

static const char *bracket(struct dm_arena *arena, struct term term, enum binding loosest)
{
    return term.binding >= loosest ? term.text : or_empty(dm_arena_printf(arena, "(%s)", term.text));
}

static struct term combine(struct dm_arena *arena, const struct operator_entry *entry, struct term a,
                           struct term b)
{
    /* Multiplied, a wrapped difference overflows, which C leaves undefined. We make it 0, not a huge share.
     */
    if (a.signed_text && !strcmp(entry->postfix, "UMUL"))
        a = (struct term){a.signed_text, SUM, .is_real = true};
    if (entry->rule == INTEGERS) {
        a = convert(arena, a, false);
        b = convert(arena, b, false);
    }
    enum binding left = entry->binding == LOOSE ? OPERAND : entry->binding;
    const char *text = entry->binding == OPERAND
                           ? dm_arena_printf(arena, "%s(%s, %s)", entry->infix, a.text, b.text)
                           : dm_arena_printf(arena, "%s %s %s", bracket(arena, a, left), entry->infix,
                                             bracket(arena, b, DM_MIN(left + 1, OPERAND)));
    struct term result = {or_empty(text), entry->binding,
                          .is_real =
                              entry->rule == REALS || (entry->rule != TRUTH && (a.is_real || b.is_real))};
    bool wraps = !result.is_real && !strcmp(entry->postfix, "FSUB");
    result = convert(arena, result, entry->rule == TO_REAL || entry->rule == REALS);
    if (wraps)
        result.signed_text = dm_arena_printf(arena, "float(%s) - %s", a.text, bracket(arena, b, PRODUCT));
    return result;
}

static bool push(struct translation *translation, struct term term)
{
    if (translation->depth == STACK_LIMIT)
        return DM_FAIL(translation->error, "more than %d operands wait for an operator", STACK_LIMIT);
    translation->stack[translation->depth++] = term;
    return term.text || DM_FAIL_MEMORY(translation->error);
}

static bool apply(struct translation *translation, const struct operator_entry *entry)
{
    if (translation->depth < 2)
        return DM_FAIL(translation->error, "%s lacks an operand", entry->postfix);
    struct term *operands = &translation->stack[--translation->depth - 1];
    if (operands[0].bank_size || operands[1].bank_size)
        return DM_FAIL(translation->error, "%s is given a bank that was not READ", entry->postfix);
    /* The compiler would refuse it too, but only after its text had been copied for every operator. */
    unsigned depth = DM_MAX(operands[0].depth, operands[1].depth) + 1;
    operands[0] = combine(translation->scope->arena, entry, operands[0], operands[1]);
    operands[0].depth = depth;
    return depth <= DM_OPERATION_LIMIT ||
           DM_FAIL(translation->error, "more than %d operations deep", DM_OPERATION_LIMIT);
}

static bool read_input(struct translation *translation)
{
    if (translation->depth < 2 || !translation->stack[translation->depth - 2].bank_size ||
        !matches("#", translation->stack[translation->depth - 1].text))
        return DM_FAIL(translation->error, "READ must follow a bank and an index");
    const char *index = translation->stack[--translation->depth].text;
    struct term bank = translation->stack[--translation->depth];
    if (strtoll(index, NULL, 10) >= bank.bank_size)
        return DM_FAIL(translation->error, "bank %s has no counter %s", bank.text, index);
    const char *text =
        dm_arena_printf(translation->scope->arena, bank.bank_size > 1 ? "@%s[%s]" : "@%s", bank.text, index);
    return push(translation, (struct term){text, .binding = OPERAND});
}

static bool push_name(struct translation *translation, const char *token)
{
    const struct dm_oa_scope *scope = translation->scope;
    const char *name = token + 1;
    if (is_variable(name))
        return json_object_set_new(scope->variables, name, json_string("uint64"))
                   ? DM_FAIL_MEMORY(translation->error)
                   : push(translation, (struct term){token, .binding = OPERAND});

    const json_t *is_real = json_object_get(scope->is_real, name);
    if (!is_real)
        return DM_FAIL(translation->error, "unknown variable \"%s\"", token);
    /* Without its prefix, a symbol that starts with a digit would be read as a number. */
    const char *text = isdigit((unsigned char)*name) ? dm_arena_printf(scope->arena, "oa.%s", name) : name;
    return push(translation, (struct term){text, OPERAND, .is_real = json_is_true(is_real)});
}

static bool push_number(struct translation *translation, const char *token)
{
    char *end;
    errno = 0;
    (void)strtoull(token, &end, strpbrk(token, "xX") ? 16 : 10);
    bool is_real = matches("#.#", token);
    if ((*end && !is_real) || errno)
        return DM_FAIL(translation->error, "\"%s\" is not a 64-bit number", token);
    return push(translation, (struct term){token, OPERAND, .is_real = is_real});
}

static bool take(struct translation *translation, const char *token)
{
    if (*token == '$')
        return push_name(translation, token);
    if (isdigit((unsigned char)*token))
        return push_number(translation, token);
    if (!strcmp(token, "true") || !strcmp(token, "false"))
        return push(translation, (struct term){token, .binding = OPERAND});
    if (!strcmp(token, "READ"))
        return read_input(translation);
    json_int_t bank_size = json_integer_value(json_object_get(translation->scope->inputs, token));
    if (bank_size)
        return push(translation, (struct term){token, OPERAND, .bank_size = bank_size});
    for (size_t i = 0; i < DM_COUNT_OF(operators); i++) {
        if (!strcmp(token, operators[i].postfix))
            return apply(translation, &operators[i]);
    }
    return DM_FAIL(translation->error, "unknown operator \"%s\"", token);
}

static bool take_all(struct translation *translation, const char *postfix)
{
    if (strlen(postfix) > LENGTH_LIMIT)
        return DM_FAIL(translation->error, "it is longer than %d bytes", LENGTH_LIMIT);
    char *rest = dm_arena_printf(translation->scope->arena, "%s", postfix);
    if (!rest)
        return DM_FAIL_MEMORY(translation->error);
    for (const char *token; (token = strsep(&rest, " \t\r\n"));) {
        if (*token && !take(translation, token))
            return false;
    }
    if (translation->depth != 1)
        return DM_FAIL(translation->error, "it leaves %u values instead of one", translation->depth);
    return !translation->stack[0].bank_size || DM_FAIL(translation->error, "its bank is not READ");
}

bool dm_oa_translate(const struct dm_oa_scope *scope, const struct dm_xml_element *element,
                     const char *attribute, bool as_integer, const char **infix, struct dm_error *error)
{
    const char *postfix = dm_xml_attribute(element, attribute);
    *infix = NULL;
    if (!postfix || !*postfix)
        return true;
    /* Each operator copies its operands' text, so only the result is kept. */
    struct dm_arena scratch = {0};
    struct dm_oa_scope own = {&scratch, scope->inputs, scope->variables, scope->is_real};
    struct translation translation = {&own, .error = error};
    bool is_taken = take_all(&translation, postfix) || DM_FAIL_IN(error, "%s", attribute);
    if (is_taken) {
        struct term result =
            as_integer ? convert(&scratch, translation.stack[0], false) : translation.stack[0];
        *infix = scratch.failed ? NULL : dm_arena_printf(scope->arena, "%s", result.text);
    }
    dm_arena_finish(&scratch);
    return is_taken && (*infix || DM_FAIL_MEMORY(error));
}
