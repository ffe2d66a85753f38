#include "tests/report/reported.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

const char *report_of_capture(const char *option)
{
    static char report[1 << 16];
    FILE *output = tmpfile();
    assert_non_null(output);
    const char *path = capture_path("c.dmc");
    pid_t child = fork();
    if (!child) {
        dup2(fileno(output), STDOUT_FILENO);
        _exit(execl(BUILD_DIRECTORY "/bin/drawmeter", "drawmeter", "report", option, path, NULL));
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_int_equal(fseek(output, 0, SEEK_SET), 0);
    report[fread(report, 1, sizeof(report) - 1, output)] = '\0';
    fclose(output);
    return report;
}
