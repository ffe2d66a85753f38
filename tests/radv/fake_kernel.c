/* Follows the driver's calls to the shim: which buffer lies where, the clocks, and submissions. */
#include <amdgpu_drm.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "tests/radv/fake.h"

enum {
    BUFFER_LIMIT = 1 << 14
};

#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1)

/* By handle. */
static struct buffer {
    uint64_t size, address;
    char *bytes;
} buffers[BUFFER_LIMIT];
static uint32_t handle_end, pstate;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int (*shim)(int file, unsigned long request, void *argument);

uint32_t fake_amd_pstate(void)
{
    return pstate;
}

void *fake_memory_at(uint64_t address)
{
    for (const struct buffer *buffer = buffers; buffer < buffers + handle_end; buffer++) {
        uint64_t offset = (address - buffer->address) & ADDRESS_BITS;
        if (buffer->bytes && offset < buffer->size)
            return buffer->bytes + offset;
    }
    return NULL;
}

static struct buffer *buffer_of(uint32_t handle)
{
    if (handle >= BUFFER_LIMIT)
        abort();
    handle_end = handle < handle_end ? handle_end : handle + 1;
    return &buffers[handle];
}

static void place(int file, const struct drm_amdgpu_gem_va *request)
{
    struct buffer *buffer = buffer_of(request->handle);
    if (buffer->bytes)
        munmap(buffer->bytes, buffer->size);
    buffer->bytes = NULL;
    union drm_amdgpu_gem_mmap offset = {.in.handle = request->handle};
    if (request->operation != AMDGPU_VA_OP_MAP || !buffer->size ||
        shim(file, DRM_IOCTL_AMDGPU_GEM_MMAP, &offset))
        return;
    void *bytes =
        mmap(NULL, buffer->size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)offset.out.addr_ptr);
    buffer->bytes = bytes == MAP_FAILED ? NULL : bytes;
    buffer->address = request->va_address;
}

static int control_context(union drm_amdgpu_ctx *context, struct drm_amdgpu_ctx_in request)
{
    if (request.op == AMDGPU_CTX_OP_GET_STABLE_PSTATE)
        context->out.pstate.flags = pstate;
    if (request.op != AMDGPU_CTX_OP_SET_STABLE_PSTATE)
        return 0;
    if (getenv("DM_TEST_AMD_BUSY")) {
        errno = EBUSY;
        return -1;
    }
    pstate = request.flags;
    return 0;
}

static void run_submission(struct drm_amdgpu_cs_in submission)
{
    const uint64_t *chunks = (const uint64_t *)(uintptr_t)submission.chunks;
    for (uint32_t i = 0; i < submission.num_chunks; i++) {
        const struct drm_amdgpu_cs_chunk *chunk = (const void *)(uintptr_t)chunks[i];
        const struct drm_amdgpu_cs_chunk_ib *commands = (const void *)(uintptr_t)chunk->chunk_data;
        if (chunk->chunk_id == AMDGPU_CHUNK_ID_IB)
            fake_run_buffer(commands->va_start, commands->ib_bytes / sizeof(uint32_t));
    }
}

/* Answers overwrite requests, so each request is read first. */
static int serve(int file, unsigned long request, void *argument)
{
    switch (_IOC_NR(request) - DRM_COMMAND_BASE) {
    case DRM_AMDGPU_GEM_CREATE: {
        union drm_amdgpu_gem_create *create = argument;
        uint64_t size = create->in.bo_size;
        int result = shim(file, request, argument);
        if (!result)
            *buffer_of(create->out.handle) = (struct buffer){.size = size};
        return result;
    }
    case DRM_AMDGPU_GEM_VA:
        place(file, argument);
        break;
    case DRM_AMDGPU_CTX: {
        struct drm_amdgpu_ctx_in asked = ((union drm_amdgpu_ctx *)argument)->in;
        return shim(file, request, argument) ? -1 : control_context(argument, asked);
    }
    case DRM_AMDGPU_CS:
        run_submission(((union drm_amdgpu_cs *)argument)->in);
        break;
    default:
        break;
    }
    return shim(file, request, argument);
}

/* AddressSanitizer starts the shim before the process has its environment. */
EXPORT char *getenv(const char *name)
{
    return strcmp(name, "AMDGPU_GPU_ID") ? secure_getenv(name) : "vangogh";
}

/* The leak checker opens files, which the shim cannot serve after its own exit handler. So it runs before
 * that. */
static void check_leaks_early(void)
{
    void (*check)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, "__lsan_do_leak_check");
    if (check)
        atexit(check);
}

EXPORT int ioctl(int file, unsigned long request, ...);

int ioctl(int file, unsigned long request, ...)
{
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    pthread_mutex_lock(&mutex);
    if (!shim)
        shim = (__typeof__(shim))dlsym(RTLD_NEXT, "ioctl");
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (_IOC_TYPE(request) == DRM_IOCTL_BASE)
        pthread_once(&once, check_leaks_early);
    int result = _IOC_TYPE(request) == DRM_IOCTL_BASE ? serve(file, request, argument) : 0;
    pthread_mutex_unlock(&mutex);
    return _IOC_TYPE(request) == DRM_IOCTL_BASE ? result : shim(file, request, argument);
}
