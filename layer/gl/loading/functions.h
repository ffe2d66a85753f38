/* The commands that we hook or call: their types, numbers and names. */
#pragma once

#include <GL/glcorearb.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define DM_EXPORT __attribute__((visibility("default")))
#define DM_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec"), visibility("hidden")))

/* Newer than the oldest headers that we build with. */
#ifndef GL_EXT_mesh_shader
#define GL_TASK_SHADER_INVOCATIONS_EXT 0x9753
#define GL_MESH_SHADER_INVOCATIONS_EXT 0x9754
#endif

typedef void (*dm_function)(void);
typedef unsigned int GLhandleARB;
typedef char GLcharARB;
typedef int32_t GLfixed;
typedef GLsizeiptr GLsizeiptrARB;
typedef GLintptr GLintptrARB;

#define DM_GL_HOOKED(result, name, parameters, ...) typedef result(*name##_function) parameters;
#define DM_GL_CALLED DM_GL_HOOKED
/* The extensions' commands are ours, under their own names, which the library does not export. */
#define DM_GL_OWN(result, name, parameters, ...) \
    DM_GL_HOOKED(result, name, parameters) result name parameters;
#include "layer/gl/loading/each_command.inc"

enum dm_gl_function {
#define DM_GL_HOOKED(result, name, ...) DM_FUNCTION_##name,
#define DM_GL_CALLED DM_GL_HOOKED
#include "layer/gl/loading/each_command.inc"
    DM_FUNCTION_COUNT,
    DM_FIRST_WINDOW_FUNCTION = DM_FUNCTION_eglGetProcAddress
};

const char *dm_gl_function_name(enum dm_gl_function function);
/* DM_FUNCTION_COUNT for any other name. */
enum dm_gl_function dm_gl_find_function(const char *name);
bool dm_gl_function_is_own(enum dm_gl_function function);
