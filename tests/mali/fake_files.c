/* Routes the device files to the fakes. No call for a GPU's file reaches the machine's own. */
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/mali/fake.h"

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

enum {
    DESCRIPTOR_LIMIT = 1024
};

static struct file *_Atomic files[DESCRIPTOR_LIMIT];
static pthread_mutex_t kernel = PTHREAD_MUTEX_INITIALIZER;

static struct file *file_of(int descriptor)
{
    return descriptor >= 0 && descriptor < DESCRIPTOR_LIMIT ? files[descriptor] : NULL;
}

static int result_of(long result)
{
    if (result < 0)
        errno = (int)-result;
    return result < 0 ? -1 : (int)result;
}

int file_create(struct file file)
{
    struct file *kept = malloc(sizeof(*kept));
    file.descriptor = memfd_create("fake-mali", MFD_CLOEXEC);
    if (!kept || file.descriptor < 0 || file.descriptor >= DESCRIPTOR_LIMIT ||
        ftruncate(file.descriptor, (off_t)file.memory_size))
        abort();
    if (file.memory_size)
        file.memory = mmap(NULL, file.memory_size, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor, 0);
    *kept = file;
    files[file.descriptor] = kept;
    return file.descriptor;
}

unsigned fake_mali_open_files(void)
{
    unsigned count = 0;
    for (int descriptor = 0; descriptor < DESCRIPTOR_LIMIT; descriptor++)
        count += files[descriptor] != NULL;
    return count;
}

static int open_device(const char *path)
{
    if (!strcmp(path, "/dev/dri/renderD129") && (kernel_is("panfrost") || kernel_is("panthor")))
        return file_create((struct file){panfrost_ioctl, panfrost_release});
    if (!strcmp(path, "/dev/mali0") && (kernel_is("kbase") || kernel_is("legacy")))
        return option("denied", 0) ? -EACCES : file_create((struct file){kbase_ioctl});
    return -ENOENT;
}

EXPORT int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    if (!strncmp(path, "/dev/dri/", 9) || !strncmp(path, "/dev/mali", 9))
        return result_of(open_device(path));
    return NEXT(open64)(path, flags, mode);
}

EXPORT int open64(const char *path, int flags, ...) __attribute__((alias("open")));

EXPORT DIR *opendir(const char *path)
{
    const char *own = kernel_is("kbase") ? "/sys/class/misc/mali0/device/devfreq"
                                         : "/sys/class/drm/renderD129/device/devfreq";
    const char *stand_in = getenv("DM_TEST_DEVFREQ");
    if (!strcmp(path, own))
        path = stand_in ? stand_in : "";
    return NEXT(opendir)(path);
}

EXPORT int ioctl(int descriptor, unsigned long request, ...)
{
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    struct file *file = file_of(descriptor);
    if (!file)
        return NEXT(ioctl)(descriptor, request, argument);
    pthread_mutex_lock(&kernel);
    long result = file->ioctl(file, (unsigned)request, argument);
    pthread_mutex_unlock(&kernel);
    return result_of(result);
}

EXPORT int close(int descriptor)
{
    struct file *file = file_of(descriptor);
    if (file) {
        pthread_mutex_lock(&kernel);
        files[descriptor] = NULL;
        if (file->release)
            file->release(file);
        if (file->memory)
            munmap(file->memory, file->memory_size);
        free(file);
        pthread_mutex_unlock(&kernel);
    }
    return NEXT(close)(descriptor);
}
