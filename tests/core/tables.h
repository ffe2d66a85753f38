/* Tables written inline, with ` standing for ". */
#pragma once

#include "metrics/selection.h"
#include "tests/check.h"

#define COUNTER(id, rest) "{`id`:`" id "`,`name`:`n`,`category`:`c`,`description`:`d`," rest "}"
#define COUNT(id, equation) COUNTER(id, "`unit`:`count`,`equation`:`" equation "`")
#define REAL(id, equation) COUNTER(id, "`unit`:`ratio`,`type`:`float64`,`equation`:`" equation "`")
/* $Units is 4, $Mask is 5, $Zero is 0 and $Half is 0.5. */
#define TABLE(counters, rest) \
    "{`table`:`t`,`source`:`s`,`prefix`:`p`,`inputs`:{`A`:8,`clock`:1}," \
    "`variables`:{`Units`:`uint64`,`Mask`:`uint64`,`Zero`:`uint64`,`Half`:`float64`}," \
    "`counters`:[" counters "]" rest "}"

struct loaded {
    struct dm_table *table;
    struct dm_source source;
    struct dm_catalog catalog;
};

struct dm_table *compile_text(const char *text, struct dm_error *error);
void load(struct loaded *loaded, const char *text, const struct dm_source_ops *ops);
void unload(struct loaded *loaded);
/* IDs are separated by spaces. */
struct dm_selection *select_ids(const struct loaded *loaded, const char *ids);
