#include <fnmatch.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "capture_file/files.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "cli/top/screen.h"

enum {
    REFRESH_MS = 250,
    QUIET_REFRESHES = 4,
    BLOCKS_PER_REFRESH = 2000
};

#define USUAL_COUNTERS "gpu.time,ia.vertices,fs.invocations,samples.passed,cs.invocations"

static volatile sig_atomic_t must_quit;
static struct termios usual_terminal;
static bool has_keyboard, is_taken;

/* False when the glob matches nothing. */
static bool add_columns(struct dm_recent *recent, const char *glob)
{
    const struct dm_column *columns = recent->profile.columns;
    bool matched = false;
    for (int i = 0; i < (int)recent->profile.column_count; i++) {
        if (columns[i].combination == DM_COMBINE_NOT || fnmatch(glob, columns[i].id, 0))
            continue;
        matched = true;
        uint32_t at = 0;
        while (at < recent->shown_count && recent->shown[at] != i)
            at++;
        if (at == recent->shown_count && at < DM_TOP_COLUMN_LIMIT)
            recent->shown[recent->shown_count++] = i;
    }
    return matched;
}

static bool choose_columns(struct dm_recent *recent, char *chosen, struct dm_error *error)
{
    char usual[] = USUAL_COUNTERS ",*", *rest = chosen ? chosen : usual;
    for (const char *glob; (glob = strtok_r(rest, ", ", &rest));) {
        if (!add_columns(recent, glob) && chosen)
            return DM_FAIL(error, "the capture has no counter to show that matches \"%s\"", glob);
    }
    return true;
}

/* `run` leaves an empty file until the program creates a device. */
static struct dm_reader *open_when_ready(const char *path, bool may_wait, struct dm_error *error)
{
    for (bool is_first = true;; is_first = false) {
        struct stat status;
        bool is_coming = (!stat(path, &status) && S_ISREG(status.st_mode) && !status.st_size) ||
                         dm_file_is_being_written(path);
        struct dm_reader *reader = dm_reader_open(path, error);
        if (reader || !may_wait || !is_coming)
            return reader;
        if (is_first)
            fprintf(stderr, "drawmeter: waiting for a program to write %s\n", path);
        poll(NULL, 0, REFRESH_MS);
    }
}

static void on_signal(int number)
{
    must_quit = number != SIGWINCH || must_quit;
}

static void restore_terminal(void)
{
    if (!is_taken)
        return;
    is_taken = false;
    fputs("\033[?25h\033[?1049l", stdout);
    fflush(stdout);
    if (has_keyboard)
        tcsetattr(STDIN_FILENO, TCSANOW, &usual_terminal);
}

static void take_terminal(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH};
    for (size_t i = 0; i < DM_COUNT_OF(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    has_keyboard = !tcgetattr(STDIN_FILENO, &usual_terminal);
    struct termios raw = usual_terminal;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VSUSP] = _POSIX_VDISABLE;
    if (has_keyboard)
        tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    is_taken = true;
    atexit(restore_terminal);
    fputs("\033[?1049h\033[?25l", stdout);
}

static void measure(struct dm_screen *screen)
{
    struct winsize size;
    if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_col && size.ws_row) {
        screen->width = size.ws_col;
        screen->height = size.ws_row - 1;
    }
}

static void await_keys(struct dm_screen *screen, uint32_t columns, int milliseconds, bool *is_paused)
{
    char keys[32];
    if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, has_keyboard, milliseconds) <= 0)
        return;
    ssize_t count = read(STDIN_FILENO, keys, sizeof(keys));
    must_quit |= count <= 0;
    /* The left and right arrows end in D and C. */
    for (ssize_t i = 0; i < count; i++) {
        must_quit |= keys[i] == 'q';
        *is_paused ^= keys[i] == ' ';
        if ((keys[i] == '<' || keys[i] == 'D') && screen->sorted_by)
            screen->sorted_by--;
        if ((keys[i] == '>' || keys[i] == 'C') && screen->sorted_by + 1 < columns)
            screen->sorted_by++;
    }
}

static void follow(const char *path, struct dm_recent *recent, struct dm_screen *screen)
{
    take_terminal();
    bool is_paused = false;
    unsigned quiet = 0;
    while (!must_quit && (is_paused || dm_file_is_being_written(path)) &&
           !dm_reader_is_damaged(recent->profile.reader)) {
        unsigned blocks = 0;
        while (!is_paused && blocks < BLOCKS_PER_REFRESH && dm_recent_read(recent))
            blocks++;
        bool is_behind = blocks == BLOCKS_PER_REFRESH;
        quiet = blocks || is_paused ? 0 : quiet + 1;
        bool is_idle = quiet >= QUIET_REFRESHES;
        if (is_idle)
            dm_recent_settle(recent);
        screen->state = is_paused ? "paused" : is_behind ? "catching up" : is_idle ? "no new frames" : "live";
        screen->line_end = "\033[K\n";
        measure(screen);
        fputs("\033[H", stdout);
        dm_screen_print(screen, recent);
        printf("%.*s\033[J", (int)screen->width - 1, "< > sort   space pause   q quit");
        fflush(stdout);
        await_keys(screen, recent->shown_count, is_behind ? 0 : REFRESH_MS, &is_paused);
    }
    restore_terminal();
}

static void show(const char *path, struct dm_recent *recent, bool is_live)
{
    struct dm_screen screen = {.width = 140, .height = 44};
    if (is_live && dm_file_is_being_written(path))
        follow(path, recent, &screen);
    if (must_quit)
        return;

    bool is_growing = dm_file_is_being_written(path);
    while (dm_recent_read(recent))
        dm_progress_show("Reading", dm_reader_progress(recent->profile.reader));
    dm_progress_clear();
    dm_recent_settle(recent);
    measure(&screen);
    screen.state = is_growing ? "live" : "ended";
    screen.line_end = "\n";
    dm_screen_print(&screen, recent);
    if (!is_growing || dm_reader_is_damaged(recent->profile.reader))
        dm_reader_warn(recent->profile.reader);
}

static int run(const struct dm_command *command, int argc, char **argv)
{
    static const struct option options[] = {
        {"counters", required_argument, NULL, 'c'}, {"once", no_argument, NULL, '1'}, DM_HELP_OPTION, {0}};
    char *counters = NULL;
    bool is_live = isatty(STDOUT_FILENO);
    for (int option; (option = dm_cli_next_option(command, argc, argv, "", options)) != -1;) {
        if (option == 'c')
            counters = optarg;
        else
            is_live = false;
    }
    if (argc - optind != 1)
        return dm_cli_misuse(command, "name one capture");

    static char buffer[1 << 16];
    setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
    struct dm_error error;
    struct dm_reader *reader = open_when_ready(argv[optind], is_live, &error);
    if (!reader)
        return dm_cli_fail("%s", error.message);
    struct dm_recent recent = {0};
    dm_recent_init(&recent, reader);
    bool is_ready = choose_columns(&recent, counters, &error);
    if (is_ready)
        show(argv[optind], &recent, is_live);
    dm_recent_finish(&recent);
    return is_ready ? DM_EXIT_OK : dm_cli_fail("%s", error.message);
}

const struct dm_command dm_top_command = {
    .name = "top",
    .usage = "[--counters GLOBS] [--once] FILE",
    .summary = "Watch the costliest work of a capture that is being written.",
    .details = "  --counters GLOBS  the columns, up to 8; rows are sorted by the first\n"
               "  --once            print the latest frames and exit, as when the output is not a terminal\n"
               "\n"
               "Keys: < and > choose the column to sort by, space pauses, q quits.\n"
               "\n"
               "Example:\n"
               "  drawmeter run -o game.dmc -- ./game\n"
               "  drawmeter top game.dmc               (in another terminal)\n",
    .run = run,
};
