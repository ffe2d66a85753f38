#include "metrics/source.h"

#include <string.h>

#include "metrics/samples_writer.h"

static void attach_samples_folder(struct dm_probe *probe, struct dm_source *source)
{
    const char *directory =
        probe->settings ? dm_setting_text(probe->settings, DM_SETTING_SAVE_SAMPLES) : NULL;
    source->samples_folder = NULL;
    if (!source->ops->start || !directory || !*directory)
        return;
    source->samples_folder = dm_samples_folder_create(directory, probe->vendor_id, probe->device_id);
    probe->failed |= !source->samples_folder;
}

void dm_probe_add(struct dm_probe *probe, struct dm_source *source)
{
    if (source && probe->source_count < DM_SOURCE_LIMIT) {
        probe->sources[probe->source_count++] = source;
        attach_samples_folder(probe, source);
        return;
    }
    if (source)
        source->ops->destroy(source);
    probe->failed = true;
}

static const char *keep(struct dm_probe *probe, const char *text)
{
    return text ? dm_arena_copy(&probe->arena, text, strlen(text) + 1) : NULL;
}

void dm_probe_note(struct dm_probe *probe, const char *subject, bool works, const char *detail,
                   const char *fix)
{
    struct dm_finding finding = {keep(probe, subject), works, keep(probe, detail), keep(probe, fix)};
    probe->failed |= probe->arena.failed || !DM_PUSH(&probe->findings, finding);
}

struct dm_probe dm_probe_identity(const struct dm_probe *probe)
{
    struct dm_probe identity = {
        .vendor_id = probe->vendor_id, .device_id = probe->device_id, .render_minor = probe->render_minor};
    memcpy(identity.pci_address, probe->pci_address, sizeof(identity.pci_address));
    return identity;
}

void dm_probe_finish(struct dm_probe *probe)
{
    for (uint32_t i = 0; i < probe->source_count; i++) {
        dm_samples_folder_destroy(probe->sources[i]->samples_folder);
        probe->sources[i]->ops->destroy(probe->sources[i]);
    }
    free(probe->findings.items);
    dm_arena_finish(&probe->arena);
}

bool dm_config_covers(const struct dm_config *active, const struct dm_config *wanted)
{
    if (wanted->set && wanted->set != active->set)
        return false;
    uint32_t found = 0;
    for (uint32_t i = 0; i < active->input_count && found < wanted->input_count; i++)
        found += active->inputs[i] == wanted->inputs[found];
    return found == wanted->input_count;
}

bool dm_config_copy(struct dm_config *copy, const struct dm_config *config)
{
    *copy = *config;
    copy->inputs = calloc(config->input_count + 1, sizeof(*copy->inputs));
    if (copy->inputs && config->input_count)
        memcpy(copy->inputs, config->inputs, config->input_count * sizeof(*copy->inputs));
    return copy->inputs;
}

void dm_config_finish(struct dm_config *config)
{
    free(config->inputs);
    *config = (struct dm_config){0};
}
