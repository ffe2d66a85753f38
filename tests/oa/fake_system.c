/* The C library's and libdrm's functions through which a process meets the fake GPU. */
#undef _FILE_OFFSET_BITS
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>
#include <xf86drm.h>

#include "tests/oa/fake_internal.h"

#define NODE "/dev/dri/renderD128"
#define DEVICE "/sys/dev/char/226:128/device"
#define SYSCTL "/proc/sys/dev/i915/perf_stream_paranoid"
#define MEMORY_SIZE (UINT64_C(64) << 30)
#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

struct fake_gpu fake_gpu;
struct machine machine;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static const char *redirect(const char *path)
{
    static _Thread_local char moved[4200];
    if (!machine.pci_id ||
        (strncmp(path, "/sys/dev/char/226:", 18) != 0 && strncmp(path, "/proc/sys/dev/", 14) != 0))
        return path;
    snprintf(moved, sizeof(moved), "%s%s", machine.root, path);
    return moved;
}

static void write_path(const char *whole, const char *text)
{
    char *path = strdup(redirect(whole));
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file))
        abort();
    free(path);
}

void write_file(const char *name, const char *text)
{
    char path[256];
    snprintf(path, sizeof(path), DEVICE "/drm/card1/%s", name);
    write_path(path, text);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    return remove(path);
}

void remove_tree(const char *name)
{
    char path[256];
    snprintf(path, sizeof(path), DEVICE "/drm/card1/%s", name);
    nftw(redirect(path), remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void fake_start(const char *kernel, uint32_t pci_id)
{
    fake_stop();
    fake_gpu = (struct fake_gpu){.read_limit = UINT32_MAX};
    machine.is_xe = !strcmp(kernel, "xe");
    machine.cores = pci_id == FAKE_TIGER_LAKE ? 6 : 8;
    machine.oa_ratio = pci_id == FAKE_METEOR_LAKE ? 2 : 1;
    machine.memory = memfd_create("fake GPU", MFD_CLOEXEC);
    strcpy(machine.root, "/tmp/fake-gpu-XXXXXX");
    if (!mkdtemp(machine.root) || ftruncate(machine.memory, MEMORY_SIZE))
        abort();
    machine.mapped =
        mmap(NULL, MEMORY_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, machine.memory, 0);
    machine.pci_id = pci_id;

    char id[16];
    snprintf(id, sizeof(id), "0x%04x\n", pci_id);
    write_path(DEVICE "/vendor", "0x8086\n");
    write_path(DEVICE "/device", id);
    write_path(SYSCTL, "0\n");
    write_file(machine.is_xe ? "device/tile0/gt0/freq0/min_freq" : "gt_min_freq_mhz", "300\n");
    write_file(machine.is_xe ? "device/tile0/gt0/freq0/max_freq" : "gt_max_freq_mhz", "2000\n");
    write_file("metrics/.keep", "");
}

__attribute__((destructor)) void fake_stop(void)
{
    if (!machine.pci_id)
        return;
    nftw(machine.root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    for (size_t id = 0; id < CONFIG_LIMIT; id++)
        free(machine.configs[id].writes);
    munmap(machine.mapped, MEMORY_SIZE);
    close(machine.memory);
    memset(&machine, 0, sizeof(machine));
}

__attribute__((constructor)) static void start_from_environment(void)
{
    const char *gpu = getenv("DM_TEST_GPU");
    if (!gpu)
        return;
    fake_start(!strncmp(gpu, "xe", 2) ? "xe" : "i915", (uint32_t)strtoul(gpu + strcspn(gpu, " "), NULL, 16));
    fake_gpu.is_paranoid = strstr(gpu, "paranoid");
}

void fake_work(uint32_t units)
{
    /* Reading goes on meanwhile. */
    usleep(30000);
    pthread_mutex_lock(&lock);
    gpu_work(units);
    pthread_mutex_unlock(&lock);
    usleep(30000);
}

static bool is_node(int file)
{
    struct stat64 ours, theirs;
    return machine.pci_id && !NEXT(fstat64)(file, &theirs) && !NEXT(fstat64)(machine.memory, &ours) &&
           ours.st_ino == theirs.st_ino && ours.st_dev == theirs.st_dev;
}

static long unlock_with(long result)
{
    pthread_mutex_unlock(&lock);
    if (result < 0)
        errno = (int)-result;
    return result < 0 ? -1 : result;
}

static bool lock_stream(int file)
{
    pthread_mutex_lock(&lock);
    if (file && file == machine.stream.file)
        return true;
    pthread_mutex_unlock(&lock);
    return false;
}

FAKE_PUBLIC int open64(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & (O_CREAT | O_TMPFILE) ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (machine.pci_id && !strcmp(path, NODE))
        return fcntl(machine.memory, F_DUPFD_CLOEXEC, 0);
    if (fake_gpu.is_paranoid && !strcmp(path, SYSCTL))
        write_path(SYSCTL, "1\n");
    return openat(AT_FDCWD, redirect(path), flags, mode);
}

FAKE_PUBLIC uid_t geteuid(void)
{
    return fake_gpu.is_paranoid ? 1000 : NEXT(geteuid)();
}

FAKE_PUBLIC DIR *opendir(const char *path)
{
    return NEXT(opendir)(redirect(path));
}

static int describe_node(struct stat64 *status)
{
    *status = (struct stat64){.st_mode = S_IFCHR | 0666, .st_rdev = makedev(226, 128)};
    return 0;
}

FAKE_PUBLIC int stat64(const char *path, struct stat64 *status)
{
    return machine.pci_id && !strcmp(path, NODE) ? describe_node(status)
                                                 : NEXT(stat64)(redirect(path), status);
}

FAKE_PUBLIC int fstat64(int file, struct stat64 *status)
{
    return is_node(file) ? describe_node(status) : NEXT(fstat64)(file, status);
}

FAKE_PUBLIC ssize_t read(int file, void *buffer, size_t size)
{
    return lock_stream(file) ? unlock_with(stream_read(buffer, size)) : syscall(SYS_read, file, buffer, size);
}

FAKE_PUBLIC int close(int file)
{
    if (lock_stream(file)) {
        machine.stream.file = 0;
        fake_gpu.open_streams--;
        unlock_with(0);
    }
    return (int)syscall(SYS_close, file);
}

static int stream_ioctl(unsigned long request, uint64_t *argument)
{
    if (!machine.is_xe && request == _IO('i', 2))
        return stream_switch((uintptr_t)argument);
    if (!machine.is_xe || request != _IO('i', 3))
        return -EINVAL;
    memcpy(argument, (uint64_t[5]){0, machine.stream.status}, 5 * sizeof(uint64_t));
    return 0;
}

static int name_driver(struct drm_version *version)
{
    const char *name = machine.is_xe ? "xe" : "i915";
    if (version->name)
        memcpy(version->name, name, DM_MIN(version->name_len, strlen(name)));
    version->name_len = strlen(name);
    version->date_len = version->desc_len = 1;
    return 0;
}

FAKE_PUBLIC int ioctl(int file, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    request = (uint32_t)request;
    if (lock_stream(file))
        return (int)unlock_with(stream_ioctl(request, argument));
    if (!is_node(file))
        return (int)syscall(SYS_ioctl, file, request, argument);
    if (request == DRM_IOCTL_VERSION)
        return name_driver(argument);
    /* It takes the lock only for the work itself. */
    if (!machine.is_xe && _IOC_NR(request) == DRM_COMMAND_BASE + 0x29)
        return i915_execute(argument);
    pthread_mutex_lock(&lock);
    return (int)unlock_with(machine.is_xe ? xe_ioctl(request, argument) : i915_ioctl(request, argument));
}

FAKE_PUBLIC int drmGetDevice2(int file, uint32_t flags, drmDevicePtr *device)
{
    static char *nodes[DRM_NODE_MAX] = {"/dev/dri/card1", NULL, NODE};
    static drmPciBusInfo bus = {.dev = 2};
    static drmPciDeviceInfo pci = {.vendor_id = 0x8086, .revision_id = 4};
    static drmDevice only = {.nodes = nodes,
                             .available_nodes = 1 << DRM_NODE_RENDER,
                             .bustype = DRM_BUS_PCI,
                             .businfo.pci = &bus,
                             .deviceinfo.pci = &pci};
    pci.device_id = (uint16_t)machine.pci_id;
    *device = &only;
    return 0;
}

FAKE_PUBLIC int drmGetDevices2(uint32_t flags, drmDevicePtr devices[], int limit)
{
    if (devices)
        drmGetDevice2(-1, flags, devices);
    return 1;
}

FAKE_PUBLIC void drmFreeDevice(drmDevicePtr *device)
{
}

FAKE_PUBLIC void drmFreeDevices(drmDevicePtr devices[], int count)
{
}
