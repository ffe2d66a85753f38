#include "metrics/compiler/equation.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

struct parser {
    struct dm_equation_scope *scope;
    struct dm_builder *builder;
    const char *text, *at;
    struct dm_error *error;
};

enum operand_rule {
    WIDEN,    /* Float if either operand is. */
    REALS,    /* Both become floats. */
    TRUNCATE, /* Both become integers. */
    INTEGERS, /* A float is an error. */
    TRUTHS,   /* Both become 0 or 1. */
};

struct binary {
    const char *symbol;
    int precedence;
    enum operand_rule rule;
    enum dm_operation on_integers, on_reals;
    bool compares, swaps, negates;
};

/* Longer symbols come before their prefixes. Bit operations bind tighter than comparisons. */
static const struct binary binaries[] = {
    {"||", 1, TRUTHS, .on_integers = DM_OP_OR},
    {"&&", 2, TRUTHS, .on_integers = DM_OP_AND},
    {"<<", 7, INTEGERS, .on_integers = DM_OP_SHIFT_LEFT},
    {">>", 7, INTEGERS, .on_integers = DM_OP_SHIFT_RIGHT},
    {"==", 3, WIDEN, DM_OP_EQUAL, DM_OP_REAL_EQUAL, .compares = true},
    {"!=", 3, WIDEN, DM_OP_EQUAL, DM_OP_REAL_EQUAL, .compares = true, .negates = true},
    {"<=", 3, WIDEN, DM_OP_LESS_EQUAL, DM_OP_REAL_LESS_EQUAL, .compares = true},
    {">=", 3, WIDEN, DM_OP_LESS_EQUAL, DM_OP_REAL_LESS_EQUAL, .compares = true, .swaps = true},
    {"<", 3, WIDEN, DM_OP_LESS, DM_OP_REAL_LESS, .compares = true},
    {">", 3, WIDEN, DM_OP_LESS, DM_OP_REAL_LESS, .compares = true, .swaps = true},
    {"|", 4, INTEGERS, .on_integers = DM_OP_OR},
    {"^", 5, INTEGERS, .on_integers = DM_OP_XOR},
    {"&", 6, INTEGERS, .on_integers = DM_OP_AND},
    {"+", 8, WIDEN, DM_OP_ADD, .on_reals = DM_OP_REAL_ADD},
    {"-", 8, WIDEN, DM_OP_SUBTRACT, .on_reals = DM_OP_REAL_SUBTRACT},
    {"*", 9, WIDEN, DM_OP_MULTIPLY, .on_reals = DM_OP_REAL_MULTIPLY},
    {"//", 9, TRUNCATE, .on_integers = DM_OP_DIVIDE},
    {"/", 9, REALS, .on_reals = DM_OP_REAL_DIVIDE},
    {"%", 9, TRUNCATE, .on_integers = DM_OP_REMAINDER},
};
static const struct binary minimum = {"min", 0, WIDEN, DM_OP_MIN, .on_reals = DM_OP_REAL_MIN};
static const struct binary maximum = {"max", 0, WIDEN, DM_OP_MAX, .on_reals = DM_OP_REAL_MAX};

static bool parse_conditional(struct parser *parser, uint32_t *node);

static bool is_next(struct parser *parser, const char *symbol)
{
    parser->at += strspn(parser->at, " \t\r\n");
    return !strncmp(parser->at, symbol, strlen(symbol));
}

static bool accept(struct parser *parser, const char *symbol)
{
    if (!is_next(parser, symbol))
        return false;
    parser->at += strlen(symbol);
    return true;
}

static bool fail_expecting(const struct parser *parser, const char *expected)
{
    return DM_FAIL(parser->error, "expected %s at column %td", expected, parser->at - parser->text + 1);
}

static bool expect(struct parser *parser, const char *symbol)
{
    char quoted[8];
    snprintf(quoted, sizeof(quoted), "\"%s\"", symbol);
    return accept(parser, symbol) || fail_expecting(parser, quoted);
}

static enum dm_type wider_type(const struct dm_builder *builder, uint32_t a, uint32_t b)
{
    return dm_builder_type(builder, a) == DM_TYPE_FLOAT64 ? DM_TYPE_FLOAT64 : dm_builder_type(builder, b);
}

static uint32_t negate(struct dm_builder *builder, uint32_t truth)
{
    uint32_t one = dm_builder_constant(builder, DM_TYPE_UINT64, dm_integer(1));
    return dm_builder_operation(builder, DM_OP_XOR, DM_TYPE_UINT64, truth, one, 0);
}

static bool check_depth(const struct parser *parser, uint32_t node)
{
    if (parser->builder->failed)
        return DM_FAIL_MEMORY(parser->error);
    return parser->builder->nodes.items[node].depth <= DM_OPERATION_LIMIT ||
           DM_FAIL(parser->error, "more than %d operations deep", DM_OPERATION_LIMIT);
}

/* Replaces `*left` with the result. */
static bool combine(struct parser *parser, const struct binary *binary, uint32_t *left, uint32_t right)
{
    struct dm_builder *builder = parser->builder;
    uint32_t a = binary->rule == TRUTHS ? dm_builder_truth(builder, *left) : *left;
    uint32_t b = binary->rule == TRUTHS ? dm_builder_truth(builder, right) : right;
    enum dm_type type = wider_type(builder, a, b);
    if (binary->rule == INTEGERS && type != DM_TYPE_UINT64)
        return DM_FAIL(parser->error, "\"%s\" needs integers; write uint(...) around the float",
                       binary->symbol);
    if (binary->rule != WIDEN)
        type = binary->rule == REALS ? DM_TYPE_FLOAT64 : DM_TYPE_UINT64;

    a = dm_builder_convert(builder, a, type);
    b = dm_builder_convert(builder, b, type);
    *left = dm_builder_operation(builder, type == DM_TYPE_FLOAT64 ? binary->on_reals : binary->on_integers,
                                 binary->compares ? DM_TYPE_UINT64 : type, binary->swaps ? b : a,
                                 binary->swaps ? a : b, 0);
    if (binary->negates)
        *left = negate(builder, *left);
    return check_depth(parser, *left);
}

static bool parse_name(struct parser *parser, char name[DM_TEXT_LIMIT + 1])
{
    size_t length = 0;
    while (isalnum((unsigned char)parser->at[length]) || parser->at[length] == '_' ||
           parser->at[length] == '.')
        length++;
    if (!length || length > DM_TEXT_LIMIT)
        return fail_expecting(parser, length ? "a shorter name" : "a number or a name");
    memcpy(name, parser->at, length);
    name[length] = '\0';
    parser->at += length;
    return true;
}

static bool parse_number(struct parser *parser, uint32_t *node)
{
    const char *start = parser->at;
    bool is_hexadecimal = start[0] == '0' && tolower((unsigned char)start[1]) == 'x';
    char *end;
    errno = 0;
    union dm_value value = dm_integer(strtoull(start, &end, is_hexadecimal ? 16 : 10));
    enum dm_type type = DM_TYPE_UINT64;
    if (!is_hexadecimal && (*end == '.' || tolower((unsigned char)*end) == 'e')) {
        errno = 0;
        value.real = strtod(start, &end);
        type = DM_TYPE_FLOAT64;
    }
    if (errno)
        return DM_FAIL(parser->error, "the number %.*s is out of range", (int)(end - start), start);
    parser->at = end;
    *node = dm_builder_constant(parser->builder, type, value);
    return true;
}

static bool parse_variable(struct parser *parser, uint32_t *node)
{
    char name[DM_TEXT_LIMIT + 1];
    if (!parse_name(parser, name))
        return false;
    struct dm_builder *builder = parser->builder;
    for (uint32_t i = 0; i < builder->variables.count; i++) {
        if (!strcmp(builder->strings.items + builder->variables.items[i].name, name)) {
            *node = dm_builder_variable(builder, i);
            return true;
        }
    }
    return DM_FAIL(parser->error, "unknown variable \"$%s\"", name);
}

static bool parse_index(struct parser *parser, unsigned long long *index)
{
    if (!expect(parser, "["))
        return false;
    if (!isdigit((unsigned char)*parser->at))
        return fail_expecting(parser, "an index");
    char *end;
    *index = strtoull(parser->at, &end, 10);
    parser->at = end;
    return expect(parser, "]");
}

static bool parse_input(struct parser *parser, uint32_t *node)
{
    char name[DM_TEXT_LIMIT + 1];
    if (!parse_name(parser, name))
        return false;
    DM_EACH (bank, &parser->builder->banks) {
        if (strcmp(parser->builder->strings.items + bank->name, name) != 0)
            continue;
        unsigned long long index = 0;
        if ((bank->inputs.count > 1 || is_next(parser, "[")) && !parse_index(parser, &index))
            return false;
        if (index >= bank->inputs.count)
            return DM_FAIL(parser->error, "@%s[%llu] is past the last input, @%s[%u]", name, index, name,
                           bank->inputs.count - 1);
        *node = dm_builder_input(parser->builder, bank, (uint32_t)index);
        return true;
    }
    return DM_FAIL(parser->error, "unknown input \"@%s\"", name);
}

static bool parse_call(struct parser *parser, const char *name, uint32_t *node)
{
    const struct binary *fold = !strcmp(name, "min") ? &minimum : !strcmp(name, "max") ? &maximum : NULL;
    bool to_real = !strcmp(name, "float");
    if (!fold && !to_real && strcmp(name, "uint") != 0)
        return DM_FAIL(parser->error, "unknown function \"%s\"", name);
    if (!parse_conditional(parser, node))
        return false;

    if (!fold)
        *node = dm_builder_convert(parser->builder, *node, to_real ? DM_TYPE_FLOAT64 : DM_TYPE_UINT64);
    while (fold && accept(parser, ",")) {
        uint32_t next;
        if (!parse_conditional(parser, &next) || !combine(parser, fold, node, next))
            return false;
    }
    return expect(parser, ")");
}

static bool parse_primary(struct parser *parser, uint32_t *node)
{
    if (accept(parser, "("))
        return parse_conditional(parser, node) && expect(parser, ")");
    if (accept(parser, "$"))
        return parse_variable(parser, node);
    if (accept(parser, "@"))
        return parse_input(parser, node);
    if (isdigit((unsigned char)*parser->at))
        return parse_number(parser, node);

    char name[DM_TEXT_LIMIT + 1];
    if (!parse_name(parser, name))
        return false;
    if (accept(parser, "("))
        return parse_call(parser, name, node);
    if (!strcmp(name, "true") || !strcmp(name, "false")) {
        *node = dm_builder_constant(parser->builder, DM_TYPE_UINT64, dm_integer(name[0] == 't'));
        return true;
    }
    return parser->scope->find_counter(parser->scope, name, node, parser->error);
}

static bool parse_nested(struct parser *parser, bool (*parse)(struct parser *, uint32_t *), uint32_t *node)
{
    if (parser->scope->nesting >= DM_NESTING_LIMIT)
        return DM_FAIL(parser->error, "nested more than %d deep", DM_NESTING_LIMIT);
    parser->scope->nesting++;
    bool parsed = parse(parser, node);
    parser->scope->nesting--;
    return parsed;
}

static bool parse_unary(struct parser *parser, uint32_t *node)
{
    struct dm_builder *builder = parser->builder;
    bool is_not = accept(parser, "!");
    if (!is_not && !accept(parser, "-"))
        return parse_primary(parser, node);
    if (!parse_nested(parser, parse_unary, node))
        return false;

    /* Integers have no sign, so a negative value is a float. */
    *node = is_not ? negate(builder, dm_builder_truth(builder, *node))
                   : dm_builder_operation(builder, DM_OP_REAL_SUBTRACT, DM_TYPE_FLOAT64,
                                          dm_builder_constant(builder, DM_TYPE_FLOAT64, dm_real(0)),
                                          dm_builder_convert(builder, *node, DM_TYPE_FLOAT64), 0);
    return true;
}

static const struct binary *next_binary(struct parser *parser)
{
    for (size_t i = 0; i < DM_COUNT_OF(binaries); i++) {
        if (is_next(parser, binaries[i].symbol))
            return &binaries[i];
    }
    return NULL;
}

static bool parse_binary(struct parser *parser, int precedence, uint32_t *node)
{
    if (!parse_unary(parser, node))
        return false;
    for (const struct binary *binary; (binary = next_binary(parser)) && binary->precedence >= precedence;) {
        parser->at += strlen(binary->symbol);
        uint32_t right;
        if (!parse_binary(parser, binary->precedence + 1, &right) || !combine(parser, binary, node, right))
            return false;
    }
    return true;
}

static bool parse_choice(struct parser *parser, uint32_t *node)
{
    if (!parse_binary(parser, 1, node))
        return false;
    if (!accept(parser, "?"))
        return true;

    uint32_t yes, no;
    if (!parse_conditional(parser, &yes) || !expect(parser, ":") || !parse_conditional(parser, &no))
        return false;
    struct dm_builder *builder = parser->builder;
    enum dm_type type = wider_type(builder, yes, no);
    uint32_t condition = dm_builder_truth(builder, *node);
    yes = dm_builder_convert(builder, yes, type);
    no = dm_builder_convert(builder, no, type);
    *node = dm_builder_operation(builder, DM_OP_SELECT, type, condition, yes, no);
    return true;
}

static bool parse_conditional(struct parser *parser, uint32_t *node)
{
    return parse_nested(parser, parse_choice, node);
}

bool dm_equation_parse(struct dm_equation_scope *scope, const char *text, uint32_t *node,
                       struct dm_error *error)
{
    struct parser parser = {scope, scope->builder, text, text, error};
    if (!parse_conditional(&parser, node))
        return false;
    return *parser.at ? fail_expecting(&parser, "an operator") : check_depth(&parser, *node);
}
