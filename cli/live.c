#include "cli/live.h"

#include "analyzer/report/escape.h"
#include "base/parse.h"
#include "base/terminal.h"
#include "base/text.h"

#include <limits.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

static size_t shown_lines;

void live_show(const char *const *lines, size_t count) {
    if (!terminal_has_escapes(STDERR_FILENO)) return;
    // Lines are cut and not wrapped, so that going up as many reaches the first.
    fputs("\r", stderr);
    if (shown_lines) fprintf(stderr, "\033[%zuA", shown_lines);
    TextBuffer visible = {0};
    int width = (int)MAX(terminal_width(STDERR_FILENO), 2U) - 1;
    for (size_t i = 0; i < count; i++)
        fprintf(stderr, "%.*s\033[K\n", width, escape_controls(&visible, lines[i]));
    fputs("\033[J", stderr);
    free(visible.items);
    shown_lines = count;
}

void live_tell(const char *sentence) {
    if (shown_lines) live_show(NULL, 0);
    TextBuffer visible = {0};
    fprintf(stderr, "%s\n", escape_controls(&visible, sentence));
    free(visible.items);
}

static bool ask(const char *question) {
    if (shown_lines) live_show(NULL, 0);
    // What was typed earlier is no answer to this.
    tcflush(STDIN_FILENO, TCIFLUSH);
    fprintf(stderr, "%s [y/N] ", question);
    char answer[256] = "";
    if (read(STDIN_FILENO, answer, sizeof answer - 1) <= 0) fputc('\n', stderr);
    answer[strcspn(answer, " \r\n")] = '\0';
    return strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0;
}

bool live_open(Capture *capture, const Options *options, const char *folder,
               const volatile sig_atomic_t *is_stopped, Error *error) {
    const char *word = options->arguments.items[0];
    uint64_t pid;
    if (!parse_count(word, &pid) || pid == 0 || pid > INT_MAX)
        return error_input(error, "'%s' is not a process id; `heapsift ps` lists the JVMs", word);
    // A job in the background would be stopped by reading.
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    bool can_ask =
        isatty(STDIN_FILENO) && isatty(STDERR_FILENO) && (foreground <= 0 || foreground == getpgrp());
    CaptureOptions wanted = {.pid = (pid_t)pid,
                             .folder = folder,
                             .max_pause = options->max_pause,
                             .dialogue = {live_tell, can_ask ? ask : NULL},
                             .is_stopped = is_stopped};
    if (capture_open(capture, wanted, error)) return true;
    capture_close(capture);
    return false;
}

void live_report(DocNode *parent, const Capture *capture) {
    doc_field(parent, "pid", NULL, doc_count((uint64_t)capture->jvm.pid));
    doc_field(parent, "main", NULL, doc_name(capture->launch.main));
    doc_field(parent, "java_version", NULL, doc_text(capture->launch.java_version));
    doc_field(parent, "pauses", NULL, doc_count(capture->pause_count));
    doc_field(parent, "longest_pause", NULL, doc_seconds(capture->longest_pause));
    doc_field(parent, "total_pause", NULL, doc_seconds(capture->total_pause));
    if (capture->pause_count)
        doc_paragraph(parent, NULL, "The JVM was paused %u time%s, for %s in all and %s at most.",
                      capture->pause_count, capture->pause_count == 1 ? "" : "s",
                      text_duration(capture->total_pause).text, text_duration(capture->longest_pause).text);
}
