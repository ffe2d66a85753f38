/* SPIRV-Cross trusts its input, so it runs in a child process that a damaged module may crash or hang. */
#include <errno.h>
#include <fcntl.h>
#include <spirv_cross_c.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/inspection/module.h"

enum {
    CPU_SECONDS = 10,
    EXIT_REFUSED = 3, /* The output is then the reason. */
};

static bool compile(spvc_context context, const struct dm_module *module, const struct dm_shader_code *code,
                    const char **text)
{
    spvc_parsed_ir parsed;
    spvc_compiler compiler;
    spvc_compiler_options options;
    return !spvc_context_parse_spirv(context, code->bytes, code->size / 4, &parsed) &&
           !spvc_context_create_compiler(context, SPVC_BACKEND_GLSL, parsed, SPVC_CAPTURE_MODE_TAKE_OWNERSHIP,
                                         &compiler) &&
           !spvc_compiler_set_entry_point(compiler, module->entry_name, module->entry_model) &&
           !spvc_compiler_create_compiler_options(compiler, &options) &&
           !spvc_compiler_options_set_uint(options, SPVC_COMPILER_OPTION_GLSL_VERSION, 460) &&
           !spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_GLSL_ES, SPVC_FALSE) &&
           !spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, SPVC_TRUE) &&
           !spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_EMIT_LINE_DIRECTIVES, SPVC_TRUE) &&
           !spvc_compiler_install_compiler_options(compiler, options) &&
           !spvc_compiler_compile(compiler, text);
}

static _Noreturn void run_child(const struct dm_module *module, const struct dm_shader_code *code, int output)
{
    setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    spvc_context context;
    const char *text;
    if (spvc_context_create(&context))
        _exit(EXIT_FAILURE);
    bool is_compiled = compile(context, module, code, &text);
    if (dprintf(output, "%s", is_compiled ? text : spvc_context_get_last_error_string(context)) < 0)
        _exit(EXIT_FAILURE);
    _exit(is_compiled ? EXIT_SUCCESS : EXIT_REFUSED);
}

/* Closes the descriptor. */
static char *read_all(int input)
{
    FILE *stream = dm_cli_need(fdopen(input, "r"));
    char *text = NULL;
    size_t size = 0;
    if (getdelim(&text, &size, '\0', stream) < 0) {
        free(text);
        text = dm_cli_need(strdup(""));
    }
    fclose(stream);
    return text;
}

char *dm_module_decompile(const struct dm_module *module, const struct dm_shader_code *code,
                          struct dm_error *error)
{
    int ends[2], status = -1;
    if (pipe2(ends, O_CLOEXEC)) {
        dm_error_set(error, "cannot start the decompiler: %s", strerror(errno));
        return NULL;
    }
    pid_t child = fork();
    if (!child)
        run_child(module, code, ends[1]);
    int cause = errno;
    close(ends[1]);
    char *text = read_all(ends[0]);
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (!status)
        return text;
    if (child < 0)
        dm_error_set(error, "cannot start the decompiler: %s", strerror(cause));
    else if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_REFUSED)
        dm_error_set(error, "SPIRV-Cross cannot decompile the module: %s", text);
    else
        dm_error_set(error, "SPIRV-Cross crashed or ran out of time, so the module may be damaged");
    free(text);
    return NULL;
}
