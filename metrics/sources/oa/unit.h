/* A GPU's OA unit, through whichever kernel driver it has. Once open it never changes. */
#pragma once

#include "metrics/sources/oa/tables.h"

/* In the order of the `oa_route` setting's values. */
enum dm_oa_route {
    DM_OA_ROUTE_AUTO,
    DM_OA_ROUTE_SNAPSHOT,
    DM_OA_ROUTE_STREAM,
    DM_OA_ROUTE_DRIVER,
};

enum {
    DM_OA_VENDOR = 0x8086,
    DM_OA_GUID_LENGTH = 36,
};

/* A set's register writes: mux, then boolean, then flex. */
struct dm_oa_registers {
    DM_ARRAY(struct dm_table_register) writes;
    uint32_t counts[3];
};

/* Hears what one read of a stream brought. */
struct dm_oa_listener {
    void (*report)(struct dm_oa_listener *listener, const void *report);
    void (*loss)(struct dm_oa_listener *listener);
};

struct dm_oa_unit;

/* What differs between i915 and xe. A negative result is an errno value. */
struct dm_oa_kernel_ops {
    const char *name, *sysctl;
    const char *min_frequency_file, *max_frequency_file;
    enum dm_oa_kernel kernel;
    /* Fills in the device, the clock's frequency and the rest that is the kernel driver's own. */
    bool (*describe)(struct dm_oa_unit *unit, struct dm_error *error);
    /* Gives the configuration's ID. */
    int (*add_configuration)(const struct dm_oa_unit *unit, const char *guid,
                             const struct dm_oa_registers *registers);
    int (*remove_configuration)(const struct dm_oa_unit *unit, uint64_t id);
    /* Gives a file that never blocks. A report comes every 2^(exponent + 1) ticks. */
    int (*open_stream)(const struct dm_oa_unit *unit, uint64_t id, uint32_t exponent, bool is_enabled);
    /* -EAGAIN when nothing is waiting. */
    int (*read_stream)(const struct dm_oa_unit *unit, int stream, uint8_t *buffer, size_t size,
                       struct dm_oa_listener *listener);
    /* The command streamer's clock. */
    int (*read_clock)(const struct dm_oa_unit *unit, uint64_t *ticks);
};

extern const struct dm_oa_kernel_ops dm_oa_i915, dm_oa_xe;

struct dm_oa_unit {
    int file;
    const struct dm_oa_kernel_ops *ops;
    char card[96]; /* Its folder in sysfs. */
    struct dm_oa_device device;
    enum dm_oa_format format;
    uint64_t clock_frequency; /* Of the command streamer; the OA clock is a multiple of it. */
    struct dm_oa_tables tables;

    int i915_revision;
    uint32_t xe_unit;
    uint16_t xe_engine[4];
};

/* False, with a finding in the probe, when there are no OA counters to be had. Finish it either way. */
bool dm_oa_unit_open(struct dm_oa_unit *unit, struct dm_probe *probe);
/* Chooses the sets, once the route has had its say in `device`. */
bool dm_oa_unit_bind(struct dm_oa_unit *unit, struct dm_probe *probe);
void dm_oa_unit_finish(struct dm_oa_unit *unit);

/* ioctl(), carried through interruptions. A negative result is an errno value. */
int dm_oa_ioctl(int file, unsigned long request, void *argument);
/* A number in a file of the card's folder; 0 when there is none. */
uint64_t dm_oa_unit_read_number(const struct dm_oa_unit *unit, const char *name);
/* Sets `error` to "cannot <action>: <cause>", and returns false. */
bool dm_oa_unit_fail(const struct dm_oa_unit *unit, const char *action, int result, struct dm_error *error);
