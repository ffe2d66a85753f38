/* The hooks that are written by hand. Each is given the next library's function of the name that was called.
 */
#pragma once

#include "layer/gl/meter.h"

/* state.c */
GLenum dm_gl_GetError(glGetError_function real);
const GLubyte *dm_gl_GetString(glGetString_function real, GLenum name);
const GLubyte *dm_gl_GetStringi(glGetStringi_function real, GLenum name, GLuint index);
void dm_gl_GetIntegerv(glGetIntegerv_function real, GLenum name, GLint *value);
void dm_gl_GetInteger64v(glGetInteger64v_function real, GLenum name, GLint64 *value);

/* query_names.c */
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

/* identity.c */
void dm_gl_LinkProgram(glLinkProgram_function real, GLuint program);

/* capture.c */
void dm_gl_Finish(glFinish_function real);
void dm_gl_Flush(glFlush_function real);
void dm_gl_PushDebugGroup(glPushDebugGroup_function real, GLenum source, GLuint id, GLsizei length,
                          const GLchar *text);
void dm_gl_PopDebugGroup(glPopDebugGroup_function real);
void dm_gl_PushGroupMarker(glPushGroupMarkerEXT_function real, GLsizei length, const GLchar *text);
void dm_gl_PopGroupMarker(glPopGroupMarkerEXT_function real);
