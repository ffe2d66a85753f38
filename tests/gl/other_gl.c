/* A second library that is called libGL.so.1. */
#include <stdio.h>

void glClear(unsigned mask)
{
    printf("the other glClear: %u\n", mask);
}
