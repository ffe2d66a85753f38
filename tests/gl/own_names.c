/* A plug-in whose own symbols have GL's names. */
#include <stdio.h>

void (*glFinish)(void);
extern void glXSwapBuffers(void) __attribute__((weak));

__attribute__((noinline)) double glClear(const char *text, double number)
{
    return printf("its own glClear: %s\n", text) + number;
}

static void finish(void)
{
    puts("its own glFinish");
}

int play(void)
{
    glFinish = finish;
    glFinish();
    printf("%g, and a weak name: %d\n", glClear("text", 0.5), glXSwapBuffers != NULL);
    return 0;
}
