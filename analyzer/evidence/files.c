#include "analyzer/evidence/files.h"

#include "analyzer/evidence/recording.h"
#include "analyzer/evidence/reports.h"
#include "analyzer/index/history_file.h"
#include "analyzer/index/location.h"
#include "analyzer/jfr/reader.h"
#include "analyzer/knowledge/load.h"
#include "base/file_kind.h"
#include "base/os.h"
#include "base/output.h"
#include "base/stream.h"
#include "base/text.h"
#include "hprof/header.h"
#include "hprof/parts.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_FILES = 50000 };

typedef struct {
    EvidenceFiles *files;
    GcPaths in_folder;
    bool is_alone, is_in_folder;
    Error *error;
} Gathering;

typedef struct {
    char bytes[HPROF_SNIFF_BYTES + 1];
    size_t count;
} Start;

static void add_other(Gathering *gathering, const char *path, const char *why) {
    measurements_begin(&gathering->files->measurements, SOURCE_OTHER, path)->set_aside = why;
}

// `start` is empty for a pipe.
static void add_dump(Gathering *gathering, const char *path, const Start *start) {
    Source *source = measurements_begin(&gathering->files->measurements, SOURCE_DUMP, path);
    HprofFile header = {.name = arena_text(&gathering->files->measurements.arena, path)};
    Error ignored;
    source->date_kind = DATE_ORDER_ONLY;
    if (hprof_header_read(&header, (const uint8_t *)start->bytes, start->count, &ignored) &&
        header.epoch_milliseconds > 0) {
        source->date = (double)header.epoch_milliseconds / 1000;
        source->date_kind = DATE_STATED;
    }
    const char *name = text_file_name(path);
    if (text_starts_with(name, "java_pid")) source->jvm.pid = strtoull(name + strlen("java_pid"), NULL, 10);
}

// UTF-16 has zeros, and a terminal's text has escapes, but no text has many of the other control characters.
static bool is_text(const Start *start) {
    size_t controls = 0;
    for (size_t i = 0; i < start->count; i++) controls += start->bytes[i] > 0 && start->bytes[i] < '\a';
    return controls <= start->count / 256;
}

static bool load_knowledge(Gathering *gathering) {
    EvidenceFiles *files = gathering->files;
    if (!files->knowledge)
        files->knowledge = files->own_knowledge = knowledge_load((KnowledgeOptions){0}, gathering->error);
    return files->knowledge;
}

static bool read_reports(Gathering *gathering, const char *path) {
    return load_knowledge(gathering) &&
           reports_read(&gathering->files->measurements, path, gathering->files->knowledge, gathering->error);
}

static bool add_unknown(Gathering *gathering, const char *path, const Start *start) {
    if (gathering->is_alone)
        add_dump(gathering, path, start);
    else if (gathering->is_in_folder || start->count == 0)
        add_other(gathering, path, start->count > 0 ? "it is nothing that heapsift reads" : "it is empty");
    else
        return error_input(gathering->error,
                           "%s is nothing that heapsift reads: no heap dump, GC log, flight recording, class "
                           "histogram, native memory summary, crash log, thread dump, flags or file of /proc",
                           path);
    return true;
}

// A console's log may hold both collections and reports. A crash log only quotes its collections.
static bool add_text(Gathering *gathering, const char *path, FileKind kind, const Start *start) {
    Measurements *measurements = &gathering->files->measurements;
    size_t before = measurements->sources.count;
    if (is_text(start) && !read_reports(gathering, path)) return false;
    bool is_log = kind & (FILE_GC_LOG | FILE_VM_GC_LOG | FILE_EVENT_LOG);
    if (measurements->sources.count == before + 1 &&
        measurements->sources.items[before].crash.kind != CRASH_NONE &&
        measurements->sources.items[before].date_kind <= DATE_LOCAL && *start->bytes == '#')
        is_log = false;
    if (is_log) measurements_begin(measurements, SOURCE_GC_LOG, path)->has_collections = true;
    return measurements->sources.count > before || add_unknown(gathering, path, start);
}

static bool add_by_content(Gathering *gathering, const char *path, const Start *start) {
    if (hprof_header_is_recognised((const uint8_t *)start->bytes, start->count)) {
        add_dump(gathering, path, start);
        return true;
    }
    if (!gathering->is_alone && strstr(start->bytes, "\"heapsift-baseline\"")) {
        measurements_begin(&gathering->files->measurements, SOURCE_BASELINE, path);
        return true;
    }
    FileKind kind = file_kind_of(path);
    if (!(kind & (FILE_HEAP_DUMP | FILE_INDEX | FILE_ARCHIVE))) return add_text(gathering, path, kind, start);
    if (!gathering->is_in_folder || kind == FILE_INDEX)
        add_dump(gathering, path, start);
    else
        add_other(gathering, path, "an archive or a core file is read only if it is named by itself");
    return true;
}

static bool add_file(Gathering *gathering, const char *path) {
    Start start = {0};
    Stream *stream = stream_open(path, gathering->error);
    bool ok =
        stream && (stream_read(stream, start.bytes, HPROF_SNIFF_BYTES, &start.count, gathering->error) ||
                   start.count > 0);
    bool is_recording = ok && jfr_is_recognised(start.bytes, start.count);
    if (is_recording)
        ok = load_knowledge(gathering) && recording_read(&gathering->files->measurements, stream, start.bytes,
                                                         start.count, gathering->error);
    stream_close(stream);
    if (is_recording) return ok;
    if (ok) return add_by_content(gathering, path, &start);
    if (gathering->is_in_folder) add_other(gathering, path, "it cannot be read");
    if (gathering->is_alone) add_dump(gathering, path, &start);
    return gathering->is_in_folder || gathering->is_alone;
}

// What heapsift itself keeps beside a dump, and the dump's own parts.
static bool belongs_to_a_dump(const char *path, Arena *arena) {
    struct stat status;
    if (text_ends_with(path, INDEX_SUFFIX)) return stat(index_dump_path(path, arena), &status) == 0;
    return strstr(path, INDEX_SUFFIX) || parts_is_name(path) || text_ends_with(path, HISTORY_SUFFIX);
}

static void list_file(void *context, const char *path) {
    Gathering *gathering = context;
    Arena *arena = &gathering->files->measurements.arena;
    if (gathering->in_folder.count <= MOST_FILES && !belongs_to_a_dump(path, arena))
        ARRAY_PUSH(&gathering->in_folder, arena_text(arena, path));
}

static bool add_folder(Gathering *gathering, const char *folder) {
    Gathering inner = {.files = gathering->files, .is_in_folder = true, .error = gathering->error};
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/') length--;
    bool ok =
        os_visit_files(arena_text_of(&inner.files->measurements.arena, folder, length), list_file, &inner) ||
        error_errno(inner.error, "cannot read %s", folder);
    if (ok && inner.in_folder.count > MOST_FILES)
        ok = error_input(inner.error, "%s has more than 50,000 files", folder);
    for (size_t i = 0; ok && i < inner.in_folder.count; i++) ok = add_file(&inner, inner.in_folder.items[i]);
    free(inner.in_folder.items);
    return ok;
}

static bool is_earlier(const Source *a, const Source *b) {
    return a->date_kind == DATE_STATED && b->date_kind == DATE_STATED && a->date != b->date
               ? a->date < b->date
               : a < b;
}

// Two dumps of two crashes are about as large as each other, which says nothing about growth.
static void choose_dumps(EvidenceFiles *files) {
    Source *sources = files->measurements.sources.items, *latest = NULL, *baseline = NULL;
    size_t count = files->measurements.sources.count;
    for (size_t i = 0; i < count; i++)
        if (sources[i].kind == SOURCE_DUMP && (!latest || is_earlier(latest, &sources[i])))
            latest = &sources[i];
    for (size_t i = 0; i < count; i++) {
        Source *source = &sources[i];
        if (source->kind > SOURCE_BASELINE || source == latest) continue;
        source->kind = SOURCE_BASELINE;
        source->set_aside = !latest           ? "there is no dump to compare it with"
                            : files->baseline ? "`--baseline` names another"
                                              : "only the earliest and the latest dump are compared";
        if (!latest || files->baseline) continue;
        if (source->jvm.pid && latest->jvm.pid && source->jvm.pid != latest->jvm.pid)
            source->set_aside =
                "by its name it is of another process; to compare it anyway, give it to `--baseline`";
        else if (!baseline || is_earlier(source, baseline))
            baseline = source;
    }
    if (latest) files->dump = latest->path;
    if (!baseline) return;
    baseline->set_aside = NULL;
    files->baseline = baseline->path;
}

bool files_gather(EvidenceFiles *files, const char *const *paths, size_t count, Error *error) {
    Gathering gathering = {.files = files, .is_alone = count == 1, .error = error};
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        bool is_input = strcmp(paths[i], "-") == 0, exists = !is_input && stat(paths[i], &status) == 0,
             ok = true;
        if (exists && S_ISDIR(status.st_mode))
            ok = add_folder(&gathering, paths[i]);
        else if (!is_input && (!exists || S_ISREG(status.st_mode)))
            ok = add_file(&gathering, paths[i]);
        else if (gathering.is_alone || (is_input && i == 0))
            add_dump(&gathering, paths[i], &(Start){0});
        else // A pipe can be read only once.
            ok = add_text(&gathering, paths[i], FILE_OTHER, &(Start){.count = 1});
        if (!ok) return false;
    }
    choose_dumps(files);
    files_list_logs(files, SOURCE_GC_LOG);
    return true;
}

void files_list_logs(EvidenceFiles *files, SourceKind kind) {
    files->logs.count = 0;
    for (size_t i = 0; i < files->measurements.sources.count; i++) {
        const Source *source = &files->measurements.sources.items[i];
        bool is_repeat =
            files->logs.count > 0 && strcmp(files->logs.items[files->logs.count - 1], source->path) == 0;
        if (source->kind == kind && source->has_collections && !source->set_aside && !is_repeat)
            ARRAY_PUSH(&files->logs, source->path);
    }
}

void files_note_log(EvidenceFiles *files, const GcSummary *summary, const char *failure) {
    Measurements *measurements = &files->measurements;
    for (size_t i = 0; i < measurements->sources.count; i++) {
        Source *source = &measurements->sources.items[i];
        if (source->kind != SOURCE_GC_LOG) continue;
        if (!summary) {
            source->set_aside = arena_text_of(&measurements->arena, failure, strcspn(failure, "\n"));
            continue;
        }
        const GcRun *run = &summary->run;
        // JDK 8 may leave the zone out.
        source->date_kind = DATE_LOCAL;
        if (run->birth_date > 0) source->jvm.start_date = run->birth_date;
        if (run->jvm.heap_max > 0) source->limits[LEVEL_HEAP_FLOOR] = (uint64_t)run->jvm.heap_max;
        source->added =
            arena_format(&measurements->arena, "%s pauses of %s%s%s", text_count(summary->pauses).text,
                         summary->collector.text, run->timed ? " in " : "",
                         run->timed ? text_duration(run->end - run->start).text : "");
    }
}

bool files_have_measurements(const EvidenceFiles *files) {
    for (size_t i = 0; i < files->measurements.sources.count; i++) {
        const Source *source = &files->measurements.sources.items[i];
        if (source->kind > SOURCE_GC_LOG && !source->set_aside) return true;
    }
    return false;
}

bool files_has(const EvidenceFiles *files, const char *path) {
    for (size_t i = 0; i < files->measurements.sources.count; i++) {
        const Source *source = &files->measurements.sources.items[i];
        if (source->kind != SOURCE_OTHER && output_same_file(path, source->path)) return true;
    }
    return false;
}

void files_destroy(EvidenceFiles *files) {
    free(files->logs.items);
    measurements_destroy(&files->measurements);
    knowledge_destroy(files->own_knowledge);
}
