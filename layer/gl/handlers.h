/* The hooks that are written by hand. Each is given the function that the program called. */
#pragma once

#include "layer/gl/measure/meter.h"

/* state.c */
GLenum dm_gl_GetError(glGetError_function real);
const GLubyte *dm_gl_GetString(glGetString_function real, GLenum name);
const GLubyte *dm_gl_GetStringi(glGetStringi_function real, GLenum name, GLuint index);
void dm_gl_GetIntegerv(glGetIntegerv_function real, GLenum name, GLint *value);
void dm_gl_GetInteger64v(glGetInteger64v_function real, GLenum name, GLint64 *value);
void dm_gl_GetBooleanv(glGetBooleanv_function real, GLenum name, GLboolean *value);
void dm_gl_GetFloatv(glGetFloatv_function real, GLenum name, GLfloat *value);
void dm_gl_GetDoublev(glGetDoublev_function real, GLenum name, GLdouble *value);

/* look_up.c */
dm_function dm_gl_look_up(eglGetProcAddress_function real, const char *name);

/* lists.c */
void dm_gl_Begin(glBegin_function real, GLenum mode);
void dm_gl_End(glEnd_function real);
void dm_gl_NewList(glNewList_function real, GLuint list, GLenum mode);
void dm_gl_EndList(glEndList_function real);
void dm_gl_CallList(glCallList_function real, GLuint list);
void dm_gl_CallLists(glCallLists_function real, GLsizei count, GLenum type, const void *names);
void dm_gl_DeleteLists(glDeleteLists_function real, GLuint first, GLsizei count);

/* query_names.c */
bool dm_gl_names_a_query(GLenum identifier);
void dm_gl_BeginOcclusionQuery(glBeginOcclusionQueryNV_function real, GLuint name);
void dm_gl_EndOcclusionQuery(glEndOcclusionQueryNV_function real);
void dm_gl_BeginConditionalRender(glBeginConditionalRender_function real, GLuint name, GLenum mode);
void dm_gl_EndConditionalRender(glEndConditionalRender_function real);
GLuint dm_gl_real_query(GLuint name);
void dm_gl_GenQueries(glGenQueries_function real, GLsizei count, GLuint *names);
void dm_gl_CreateQueries(glCreateQueries_function real, GLenum target, GLsizei count, GLuint *names);
void dm_gl_DeleteQueries(glDeleteQueries_function real, GLsizei count, const GLuint *names);
GLboolean dm_gl_IsQuery(glIsQuery_function real, GLuint name);
void dm_gl_BeginQuery(glBeginQuery_function real, GLenum target, GLuint name);
void dm_gl_BeginQueryIndexed(glBeginQueryIndexed_function real, GLenum target, GLuint index, GLuint name);
void dm_gl_EndQuery(glEndQuery_function real, GLenum target);
void dm_gl_EndQueryIndexed(glEndQueryIndexed_function real, GLenum target, GLuint index);
void dm_gl_QueryCounter(glQueryCounter_function real, GLuint name, GLenum target);
void dm_gl_GetQueryiv(glGetQueryiv_function real, GLenum target, GLenum fact, GLint *value);
void dm_gl_GetQueryIndexediv(glGetQueryIndexediv_function real, GLenum target, GLuint index, GLenum fact,
                             GLint *value);
