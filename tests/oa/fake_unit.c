/* The OA unit, and what i915 and xe do alike with its configurations and its stream. */
#include <ctype.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <time.h>

#include "tests/oa/fake_internal.h"

enum {
    BUFFER_BYTES = 16 << 20
};

uint64_t gpu_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * CLOCK_FREQUENCY + (uint64_t)now.tv_nsec * CLOCK_FREQUENCY / 1000000000 +
           machine.clock_offset;
}

void gpu_work(uint32_t units)
{
    if (machine.burst_count == DM_COUNT_OF(machine.bursts))
        abort();
    machine.bursts[machine.burst_count++] = (struct burst){gpu_clock() * machine.oa_ratio + 1, units,
                                                           machine.stream.file ? machine.stream.writes : 0};
}

/* All the work until this OA tick; `writes` is weighted by units. */
static struct burst work_until(uint64_t tick)
{
    struct burst total = {0};
    for (uint32_t i = 0; i < machine.burst_count && machine.bursts[i].tick <= tick; i++) {
        total.units += machine.bursts[i].units;
        total.writes += machine.bursts[i].units * machine.bursts[i].writes;
    }
    return total;
}

static uint32_t report_size(void)
{
    return machine.pci_id == FAKE_LUNAR_LAKE ? 576 : 256;
}

static void write_report(void *report, uint64_t timestamp, struct burst work)
{
    uint64_t wide[72] = {1 << 19, timestamp, 0, work.units * FAKE_CLOCKS - 1};
    for (unsigned n = 0; n < 64; n++)
        wide[4 + n] = work.units * FAKE_PEC(n) - 1;

    uint32_t words[64] = {1 << 19, (uint32_t)timestamp, 0, (uint32_t)wide[3]};
    for (unsigned n = 0; n < 36; n++) {
        uint64_t value = work.units * FAKE_A(n) - 1;
        words[4 + n] = (uint32_t)value;
        if (n < 32)
            ((uint8_t *)words)[160 + n] = (uint8_t)(value >> 32);
    }
    if (machine.pci_id == FAKE_METEOR_LAKE) {
        words[40] = (uint32_t)(work.units * FAKE_A(36) - 1);
        words[46] = (uint32_t)(work.units * FAKE_A(37) - 1);
    }
    for (unsigned n = 0; n < 16; n++)
        words[48 + n] = (uint32_t)(work.units * FAKE_B(n, 0) + work.writes - 1);
    memcpy(report, machine.pci_id == FAKE_LUNAR_LAKE ? (void *)wide : words, report_size());
}

static uint64_t opened_at;

void gpu_snapshot(void *report)
{
    struct burst work = work_until(UINT64_MAX);
    write_report(report, (work.units * (CLOCK_FREQUENCY / 1000) - 100) * machine.oa_ratio, work);
    /* From Gen12 on, a context's own report has no B or C. */
    memset((char *)report + 192, 0, 64);
    fake_gpu.snapshots++;
    fake_gpu.early_snapshots += gpu_clock() - opened_at < CLOCK_FREQUENCY / 2000;
}

uint32_t gpu_register(uint32_t address)
{
    uint32_t words[144];
    write_report(words, 0, work_until(UINT64_MAX));
    if (address >= 0xda94 && address < 0xdad4)
        return words[48 + (address - 0xda94) / 4];
    if (address == 0xdb20 || address == 0xdb28)
        return words[address == 0xdb20 ? 40 : 46];
    return address == 0x2358 || address == 0x235c ? (uint32_t)(gpu_clock() >> (address & 4) * 8) : 0;
}

bool are_valid(const uint32_t *writes, uint32_t count, unsigned kinds)
{
    static const struct {
        uint32_t first, last, kind, only_on;
    } ranges[] = {
        {0xd00, 0xd04, MUX},
        {0xd0c, 0xd2c, MUX},
        {0x9840, 0x9840, MUX},
        {0x9884, 0x9888, MUX},
        {0x20cc, 0x20cc, MUX, FAKE_TIGER_LAKE},
        {0x13000, 0x137fc, MUX, FAKE_LUNAR_LAKE},
        {0x2b2c, 0x2b2c, BOOLEAN},
        {0xd900, 0xd97c, BOOLEAN},
        {0xdc00, 0xdc48, BOOLEAN},
        {0xdd00, 0xdd48, BOOLEAN},
        {0xe458, 0xe45c, FLEX},
        {0xe558, 0xe55c, FLEX},
        {0xe658, 0xe65c, FLEX},
        {0xe758, 0xe758, FLEX},
    };
    bool are_all = true;
    for (size_t i = 0; i < count; i++) {
        bool is_valid = false;
        for (size_t r = 0; r < DM_COUNT_OF(ranges); r++)
            is_valid |= ranges[r].kind & kinds && writes[2 * i] >= ranges[r].first &&
                        writes[2 * i] <= ranges[r].last &&
                        (!ranges[r].only_on || ranges[r].only_on == machine.pci_id);
        are_all &= is_valid;
    }
    return are_all;
}

static int find_room(const char *guid)
{
    for (int i = 0; i < 36; i++) {
        if (i == 8 || i == 13 || i == 18 || i == 23 ? guid[i] != '-' : !isxdigit(guid[i]))
            return -EINVAL;
    }
    int room = -ENOSPC;
    for (int id = CONFIG_LIMIT - 1; id >= 2; id--) {
        if (!machine.configs[id].writes) {
            room = id;
        } else if (!memcmp(machine.configs[id].guid, guid, 36)) {
            fake_gpu.duplicates++;
            return -EADDRINUSE;
        }
    }
    return room;
}

int config_add(const char *guid, const uint32_t counts[3], uint32_t *writes)
{
    int id = find_room(guid);
    if (id < 0) {
        free(writes);
        return id;
    }
    struct config *config = &machine.configs[id];
    *config = (struct config){.counts = {counts[0], counts[1], counts[2]}, .writes = writes};
    memcpy(config->guid, guid, 36);
    char name[64], text[16];
    snprintf(name, sizeof(name), "metrics/%s/id", config->guid);
    snprintf(text, sizeof(text), "%d\n", id);
    write_file(name, text);
    fake_gpu.configs++;
    return id;
}

void fake_upload(const char *guid)
{
    uint32_t *writes = calloc(2, sizeof(*writes));
    *writes = 0x9888;
    config_add(guid, (uint32_t[3]){1}, writes);
}

static struct config *config_of(uint64_t id)
{
    return id < CONFIG_LIMIT && machine.configs[id].writes ? &machine.configs[id] : NULL;
}

int config_remove(uint64_t id)
{
    struct config *config = config_of(id);
    if (fake_gpu.is_paranoid || !config)
        return fake_gpu.is_paranoid ? -EACCES : -ENOENT;
    if (fake_gpu.keeps_configs)
        return 0;
    char name[64];
    snprintf(name, sizeof(name), "metrics/%s", config->guid);
    remove_tree(name);
    free(config->writes);
    config->writes = NULL;
    fake_gpu.configs--;
    return 0;
}

int stream_switch(uint64_t id)
{
    const struct config *config = config_of(id);
    if (config)
        machine.stream.writes = config->counts[0] + config->counts[1] + config->counts[2];
    return config ? 0 : -EINVAL;
}

int stream_open(uint64_t id, uint64_t exponent, bool is_enabled, int flags)
{
    if (exponent > 31)
        return -EINVAL;
    if (fake_gpu.is_paranoid)
        return -EACCES;
    if (fake_gpu.is_busy || machine.stream.file)
        return -EBUSY;
    if (fake_gpu.wraps_soon)
        machine.clock_offset += (uint32_t) - (gpu_clock() + CLOCK_FREQUENCY / 100);
    machine.stream = (struct stream){.is_enabled = is_enabled,
                                     .exponent = (uint32_t)exponent,
                                     .next_tick = gpu_clock() * machine.oa_ratio + (2ull << exponent)};
    if (stream_switch(id))
        return -EINVAL;
    machine.stream.file = memfd_create("OA stream", 0);
    fcntl(machine.stream.file, F_SETFL, flags);
    fake_gpu.open_streams++;
    opened_at = gpu_clock();
    return machine.stream.file;
}

static size_t write_header(uint8_t *buffer, uint32_t type, uint32_t payload)
{
    memcpy(buffer, (uint32_t[]){type, (8 + payload) << 16}, 8);
    return 8;
}

/* Gives xe's status bits. */
static unsigned lose_reports(uint64_t now, uint64_t period)
{
    struct stream *stream = &machine.stream;
    enum fake_fault fault =
        __atomic_exchange_n((enum fake_fault *)&fake_gpu.fault, FAKE_NO_FAULT, __ATOMIC_SEQ_CST);
    if (fault == FAKE_OVERFLOW || now > stream->next_tick + BUFFER_BYTES / report_size() * period) {
        stream->next_tick = now + period;
        return 2;
    }
    stream->next_tick += fault == FAKE_LOST_REPORT ? period : 0;
    return fault == FAKE_LOST_REPORT;
}

long stream_read(uint8_t *buffer, size_t size)
{
    struct stream *stream = &machine.stream;
    if (!stream->is_enabled || fake_gpu.fault == FAKE_UNPLUGGED)
        return stream->is_enabled ? -ENODEV : machine.is_xe ? -EINVAL : -EIO;
    /* A read that may block would hold up the application's exit. */
    if (!(fcntl(stream->file, F_GETFL) & O_NONBLOCK))
        abort();

    /* Reports become readable on a timer. */
    uint64_t now = gpu_clock() / (CLOCK_FREQUENCY / 1000) * (CLOCK_FREQUENCY / 1000) * machine.oa_ratio;
    uint64_t period = 2ull << stream->exponent;
    size_t length = 0, record = report_size() + (machine.is_xe ? 0 : 8);
    if (size < record)
        return -ENOSPC;
    if ((stream->status = lose_reports(now, period))) {
        if (machine.is_xe)
            return -EIO;
        length = write_header(buffer, 1 + (uint32_t)stream->status, 0);
    }
    for (uint32_t left = fake_gpu.read_limit; left && stream->next_tick <= now && length + record <= size;
         left--) {
        if (!machine.is_xe)
            length += write_header(buffer + length, 1, report_size());
        write_report(buffer + length, stream->next_tick, work_until(stream->next_tick));
        length += report_size();
        stream->next_tick += period;
    }
    return length ? (long)length : -EAGAIN;
}
