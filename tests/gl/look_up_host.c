/*
 * Links no GL. Each argument is "HOW:LIBRARY", which it opens: local, global, now, deep or apart. It then
 * calls the library's play(), or else its glClear(). "close" closes the last one, and keeps others from its
 * place.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static int flags_of(const char *argument)
{
    return (argument[0] == 'n' ? RTLD_NOW : RTLD_LAZY) | (argument[0] == 'g' ? RTLD_GLOBAL : 0) |
           (argument[0] == 'd' ? RTLD_DEEPBIND : 0);
}

int main(int argc, char **argv)
{
    printf("before any library: %d\n",
           dlsym(RTLD_DEFAULT, "glClear") || dlsym(dlopen(NULL, RTLD_LAZY), "eglGetProcAddress"));
    void *library = NULL;
    for (int i = 1; i < argc; i++) {
        if (library && !strcmp(argv[i], "close")) {
            dlclose(library);
            (void)mmap(NULL, 5 << 12, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            const char *name = strchr(argv[i - 1], ':') + 1;
            printf("still loaded: %d\n", dlopen(name, RTLD_LAZY | RTLD_NOLOAD) != NULL);
            continue;
        }
        const char *path = strchr(argv[i], ':') + 1;
        library = argv[i][0] == 'a' ? dlmopen(LM_ID_NEWLM, path, RTLD_LAZY) : dlopen(path, flags_of(argv[i]));
        if (!library)
            return fprintf(stderr, "%s\n", dlerror()), 1;
        int (*play)(void) = (int (*)(void))dlsym(library, "play");
        if (play && play())
            return 1;
        if (!play)
            ((void (*)(unsigned))dlsym(library, "glClear"))(7);
    }
    return 0;
}
