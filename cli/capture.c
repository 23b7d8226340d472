// `capture`: a dump and all other evidence of a running JVM, in one folder.
#include "base/os.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/live.h"

#include <string.h>
#include <sys/stat.h>

// The heap is counted first if that may be done without asking. It makes the dump's pause and size known far
// better, and many a dump then needs no asking either.
static bool count_first(Capture *capture, Error *error) {
    double limit = capture->consent.limit;
    if (capture_expect(capture, PAUSE_HISTOGRAM) > limit || capture_expect(capture, PAUSE_DUMP) <= limit)
        return true;
    return capture_histogram(capture, error);
}

// The process comes before the dump, whose collection may give memory back. Only the dump is a must.
static bool gather(Capture *capture, DocNode *notes, Error *error) {
    if (!capture_attach(capture, error) || !capture_sample(capture, error) ||
        !capture_process(capture, error) || !capture_native_memory(capture, error) ||
        !count_first(capture, error) || !capture_dump(capture, error))
        return false;
    Error missing;
    if (!capture_threads(capture, &missing)) doc_bullet(notes, "No thread dump: %s.", missing.message);
    if (!capture_logs(capture, &missing))
        doc_bullet(notes, "Not all GC logs: %s.", missing.message);
    else if (capture->log_count == 0)
        doc_bullet(notes,
                   "The JVM writes no GC log to a file. `heapsift watch %d` measures growth without one.",
                   (int)capture->jvm.pid);
    return true;
}

static void add_file(void *table, const char *path) {
    struct stat status;
    if (stat(path, &status) == 0)
        DOC_ROW(table, doc_bytes((uint64_t)status.st_size), doc_name(text_file_name(path)));
}

bool command_capture(const Options *options, Reply *reply, Error *error) {
    if (strcmp(options->output, "-") == 0)
        return error_input(error, "capture writes a folder; give its name after -o");
    Capture capture;
    if (!live_open(&capture, options, options->output, NULL, error)) return false;
    DocNode *document = doc_label(reply->document, "Capture: process %d", (int)capture.jvm.pid);
    DocNode *files = DOC_TABLE(document, "files", "", {"bytes", "Size"}, {"name", "File"});
    bool ok = gather(&capture, doc_list(document, "notes", ""), error);
    if (ok) {
        folder_keep(&capture.folder);
        os_visit_files(capture.folder.path, add_file, files);
        live_report(document, &capture);
        doc_field(document, "folder", NULL, doc_text(options->output));
        doc_paragraph(
            document, NULL,
            "The folder holds the application's data, so keep it private. Next: `heapsift analyze %s`",
            options->output);
    }
    capture_close(&capture);
    return ok;
}
