#include "metrics/import/pmu/expression.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "metrics/import/pmu/table.h"

enum {
    NESTING_LIMIT = 40,
    OPERATION_LIMIT = 2000,
    LEVELS = 6,
    ANY_LEVEL = -1,
    CONVERTING_COST = 5, /* The depth of an operation on truths or integers, with its conversions. */
};

/* From the loosest binding. Longer symbols come before their prefixes. */
static const struct binary {
    const char *theirs;
    int level;
    const char *before, *between, *after;
} binaries[] = {
    {"||", 0, "float(", " || ", ")"}, {"|", 0, "float(", " || ", ")"},   {"^", 1, "float(!", " != !", ")"},
    {"&&", 2, "float(", " && ", ")"}, {"&", 2, "float(", " && ", ")"},   {"<=", 3, "float(", " <= ", ")"},
    {">=", 3, "float(", " >= ", ")"}, {"< =", 3, "float(", " <= ", ")"}, {"> =", 3, "float(", " >= ", ")"},
    {"<", 3, "float(", " < ", ")"},   {">", 3, "float(", " > ", ")"},    {"+", 4, "", " + ", ""},
    {"-", 4, "", " - ", ""},          {"*", 5, "", " * ", ""},           {"/", 5, "", " / ", ""},
    {"%", 5, "float(", " % ", ")"},
};

static const char *parse_conditional(struct dm_pmu_expression *expression);
static const char *parse_level(struct dm_pmu_expression *expression, int level);

/* Reads a later operand of an operation that adds `cost` to the depth. */
static const char *parse_further(struct dm_pmu_expression *expression, int level, unsigned cost)
{
    unsigned depth = expression->depth;
    const char *value = level == ANY_LEVEL ? parse_conditional(expression) : parse_level(expression, level);
    expression->depth = DM_MAX(expression->depth, depth) + cost;
    return value;
}

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || (letter && strchr("_.:@?\\", letter));
}

static bool accept(struct dm_pmu_expression *expression, const char *token)
{
    expression->at += strspn(expression->at, " \t\r\n");
    size_t length = strlen(token);
    if (strncmp(expression->at, token, length) != 0 ||
        (is_in_name(*token) && is_in_name(expression->at[length])))
        return false;
    expression->at += length;
    return true;
}

static const char *fail_expecting(struct dm_pmu_expression *expression, const char *what)
{
    if (*expression->at)
        dm_error_set(expression->error, "its formula lacks %s before \"%.20s\"", what, expression->at);
    else
        dm_error_set(expression->error, "its formula lacks %s at the end", what);
    return NULL;
}

static const char *close_with(struct dm_pmu_expression *expression, const char *token, const char *text)
{
    if (!text || accept(expression, token))
        return text;
    return fail_expecting(expression, dm_pmu_print(expression->arena, "\"%s\"", token));
}

/* A backslash takes the next character into the name. */
static const char *parse_name(struct dm_pmu_expression *expression)
{
    expression->at += strspn(expression->at, " ");
    char name[512];
    size_t length = 0;
    while (length < sizeof(name) - 1 &&
           (is_in_name(*expression->at) || (!length && *expression->at == '#'))) {
        expression->at += *expression->at == '\\' && expression->at[1];
        name[length++] = *expression->at++;
    }
    if (!length)
        return fail_expecting(expression, "a number or a name");
    return dm_pmu_print(expression->arena, "%.*s", (int)length, name);
}

static const char *parse_call(struct dm_pmu_expression *expression, const char *function)
{
    bool is_ratio = !strcmp(function, "d_ratio");
    if (!is_ratio && strcmp(function, "min") != 0 && strcmp(function, "max") != 0) {
        const char *name = close_with(expression, ")", parse_name(expression));
        return name ? expression->resolve(expression, function, name) : NULL;
    }
    const char *a = close_with(expression, ",", parse_conditional(expression));
    const char *b = a ? close_with(expression, ")", parse_further(expression, ANY_LEVEL, 1)) : NULL;
    if (!b)
        return NULL;
    return is_ratio ? dm_pmu_print(expression->arena, "(%s / %s)", a, b)
                    : dm_pmu_print(expression->arena, "%s(%s, %s)", function, a, b);
}

static const char *parse_value(struct dm_pmu_expression *expression)
{
    if (accept(expression, "("))
        return close_with(expression, ")", parse_conditional(expression));
    if (isdigit((unsigned char)*expression->at) || *expression->at == '.') {
        char *end;
        errno = 0;
        double number = strtod(expression->at, &end);
        if (errno)
            return fail_expecting(expression, "a number in range");
        if (!is_in_name(*end)) {
            expression->at = end;
            return dm_pmu_print(expression->arena, "%.17e", number);
        }
    }
    const char *name = parse_name(expression);
    if (!name)
        return NULL;
    return accept(expression, "(") ? parse_call(expression, name)
                                   : expression->resolve(expression, NULL, name);
}

static const char *parse_operand(struct dm_pmu_expression *expression)
{
    if (++expression->operations > OPERATION_LIMIT) {
        dm_error_set(expression->error, "its formula has more than %d operands", OPERATION_LIMIT);
        return NULL;
    }
    bool is_negated = false;
    while (accept(expression, "-"))
        is_negated = !is_negated;
    expression->depth = 0;
    const char *value = parse_value(expression);
    expression->depth += is_negated;
    return value && is_negated ? dm_pmu_print(expression->arena, "(-%s)", value) : value;
}

static const struct binary *accept_binary(struct dm_pmu_expression *expression, int level)
{
    for (size_t i = 0; i < DM_COUNT_OF(binaries); i++) {
        if (binaries[i].level == level && accept(expression, binaries[i].theirs))
            return &binaries[i];
    }
    return NULL;
}

static const char *parse_level(struct dm_pmu_expression *expression, int level)
{
    if (level == LEVELS)
        return parse_operand(expression);
    const char *left = parse_level(expression, level + 1);
    bool is_open = false;
    for (const struct binary *binary; left && (binary = accept_binary(expression, level));) {
        const char *right = parse_further(expression, level + 1, *binary->after ? CONVERTING_COST : 1);
        if (!right)
            return NULL;
        left = dm_pmu_print(expression->arena, "%s%s%s%s%s", binary->before, left, binary->between, right,
                            binary->after);
        is_open = !*binary->after;
    }
    return left && is_open ? dm_pmu_print(expression->arena, "(%s)", left) : left;
}

static const char *parse_conditional(struct dm_pmu_expression *expression)
{
    if (++expression->nesting > NESTING_LIMIT) {
        dm_error_set(expression->error, "its formula nests more than %d deep", NESTING_LIMIT);
        return NULL;
    }
    const char *value = parse_level(expression, 0);
    if (value && accept(expression, "if")) {
        const char *condition = close_with(expression, "else", parse_further(expression, 0, CONVERTING_COST));
        const char *otherwise = condition ? parse_further(expression, ANY_LEVEL, 1) : NULL;
        value =
            otherwise ? dm_pmu_print(expression->arena, "(%s ? %s : %s)", condition, value, otherwise) : NULL;
    }
    expression->nesting--;
    return value;
}

const char *dm_pmu_translate(struct dm_pmu_expression *expression)
{
    const char *value = parse_conditional(expression);
    return value && *expression->at ? fail_expecting(expression, "an operator") : value;
}
