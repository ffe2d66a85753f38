/* The header on the tests' application. */
#pragma once

#include "include/drawmeter/scopes.h"
#include "tests/vulkan/scene.h"

static inline drawmeter_options options_for(const struct app *app, const char *counters)
{
    return (drawmeter_options){
        vkGetInstanceProcAddr, app->instance, app->gpu, app->device, app->queue, 0, counters};
}
