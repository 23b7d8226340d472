#include "analyzer/live/capture.h"

#include "analyzer/live/gc_logs.h"
#include "analyzer/live/handover.h"
#include "base/machine.h"
#include "base/os.h"
#include "base/output.h"
#include "base/text.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { MB = 1 << 20 };

static Stamp stamp_of(const Capture *capture, Garbage garbage) {
    const Jvm *jvm = &capture->jvm;
    return (Stamp){.date = jvm_now(),
                   .garbage = garbage,
                   .jvm = {.pid = (uint64_t)jvm->pid,
                           .inner_pid = jvm->inner_pid == jvm->pid ? 0 : (uint64_t)jvm->inner_pid,
                           .start_date = jvm->start_date,
                           .java_version = capture->launch.java_version}};
}

static const char *path_of(Capture *capture, const char *name) {
    return arena_format(&capture->arena, "%s/%s", capture->folder.path, name);
}

void capture_discard(Capture *capture, size_t first) {
    while (capture->files.count > first) unlink(capture->files.items[--capture->files.count]);
}

// The file is named after what it holds, and numbered so that the names sort by time.
static bool save(Capture *capture, const char *what, Stamp stamp, const char *text, Error *error) {
    char *name = arena_format(&capture->arena, "%04zu %s.txt", ++capture->saved_count, what);
    for (char *space = name; (space = strchr(space, ' '));) *space = '-';
    const char *path = path_of(capture, name);
    if (!folder_has_room(capture->folder.path, strlen(text)))
        return error_environment(error, "%s has only %s free; make room, or give another folder",
                                 capture->folder.path,
                                 text_bytes(machine_free_disk(capture->folder.path)).text);
    Output output;
    if (!output_open(&output, path, OUTPUT_PRIVATE, error)) return false;
    samples_write_stamp(output.stream, &stamp);
    fputs(text, output.stream);
    if (!output_commit(&output, error)) return false;
    ARRAY_PUSH(&capture->files, path);
    return true;
}

static bool take_sample(Capture *capture, bool has_caused_collection, Error *error) {
    capture->sample = sampler_take(&capture->sampler, has_caused_collection);
    samples_write(capture->samples, &capture->sample);
    return fflush(capture->samples) == 0 || error_errno(error, "cannot write in %s", capture->folder.path);
}

bool capture_sample(Capture *capture, Error *error) {
    return take_sample(capture, false, error);
}

// A script may name a JVM as soon as it has started it, when it may even still be a shell.
static bool open_started(Jvm *jvm, pid_t pid, Error *error) {
    enum { START_SECONDS = 5, STEP_MILLISECONDS = 100 };
    for (;; poll(NULL, 0, STEP_MILLISECONDS)) {
        bool ok = jvm_open(jvm, pid, error);
        bool is_up = ok && (jvm_has_thread(jvm, "Signal Dispatch") || jvm_has_thread(jvm, "Attach Listener"));
        if (is_up || jvm_now() - jvm->start_date > (jvm_has_thread(jvm, "java") ? START_SECONDS : 1))
            return ok;
        jvm_close(jvm);
    }
}

bool capture_open(Capture *capture, CaptureOptions options, Error *error) {
    *capture = (Capture){
        .consent = {.dialogue = options.dialogue, .limit = options.max_pause > 0 ? options.max_pause : 1},
        .is_stopped = options.is_stopped};
    if (!open_started(&capture->jvm, options.pid, error) || !attach_check(&capture->jvm, error) ||
        !folder_open(&capture->folder, options.folder, &capture->arena, error))
        return false;
    capture->launch = launch_read(&capture->jvm);
    capture->sampler = (Sampler){.jvm = &capture->jvm, .launch = &capture->launch};
    const char *path = path_of(capture, "samples.txt");
    capture->samples = fdopen(open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), "w");
    if (!capture->samples) return error_errno(error, "cannot write %s", path);
    Stamp stamp = stamp_of(capture, GARBAGE_UNKNOWN);
    samples_write_stamp(capture->samples, &stamp);
    ARRAY_PUSH(&capture->files, path);
    capture->sample = sampler_take(&capture->sampler, false);
    return true;
}

void capture_close(Capture *capture) {
    if (capture->samples) fclose(capture->samples);
    recording_stop(&capture->recording);
    folder_close(&capture->folder);
    jvm_close(&capture->jvm);
    free(capture->files.items);
    arena_destroy(&capture->arena);
}

bool capture_process(Capture *capture, Error *error) {
    Arena arena = {0};
    Stamp stamp = stamp_of(capture, GARBAGE_UNKNOWN);
    const char *status = jvm_read(&capture->jvm, "status", NULL, &arena);
    const char *map = jvm_read(&capture->jvm, "smaps", NULL, &arena);
    bool ok = !status || !map || !*map ||
              (save(capture, "process status", stamp, status, error) &&
               save(capture, "memory map", stamp, map, error));
    arena_destroy(&arena);
    return ok;
}

bool capture_logs(Capture *capture, Error *error) {
    return gc_logs_copy(&capture->jvm, capture->folder.path, &capture->log_count, error);
}

static char *command(Capture *capture, const char *line, Arena *arena, Error *error) {
    return attach_request(
        &capture->jvm, (AttachRequest){.arguments = {line}, .is_stopped = capture->is_stopped}, arena, error);
}

// Saves the answer to a command that causes no pause to speak of, if it has the sign of a report.
static bool save_answer(Capture *capture, const char *line, const char *sign, const char *what,
                        Error *error) {
    Arena arena = {0};
    const char *answer = command(capture, line, &arena, error);
    bool ok = answer && (!strstr(answer, sign) ||
                         save(capture, what, stamp_of(capture, GARBAGE_UNKNOWN), answer, error));
    arena_destroy(&arena);
    return ok;
}

bool capture_attach(Capture *capture, Error *error) {
    return attach_start(&capture->jvm, &capture->launch, error) &&
           save_answer(capture, "VM.flags", "-XX:", "flags", error);
}

bool capture_native_memory(Capture *capture, Error *error) {
    return save_answer(capture, "VM.native_memory summary", "Total:", "native memory", error);
}

// ---- What pauses

// Without counters. Each generation, or the whole heap, has a line with " used 2418K". Metaspace comes last.
static uint64_t ask_heap_used(Capture *capture) {
    static const char KEY[] = " used ";
    Arena arena = {0};
    Error ignored;
    const char *text = command(capture, "GC.heap_info", &arena, &ignored),
               *end = text ? strstr(text, "Metaspace") : NULL;
    uint64_t used = 0;
    for (char *unit; text && (text = strstr(text, KEY)) && (!end || text < end); text = unit) {
        uint64_t number = strtoull(text + strlen(KEY), &unit, 10);
        used += number << (*unit == 'M' ? 20 : 10);
    }
    arena_destroy(&arena);
    return used ? used : capture->sample.values[LEVEL_RESIDENT];
}

// The tasks that have lately wanted each processor.
static double load_of_machine(void) {
    Arena arena = {0};
    FILE *file = fopen(arena_format(&arena, "%s/loadavg", OS_PROCESSES_FOLDER), "re");
    char line[128];
    double tasks = file && fgets(line, sizeof line, file) ? strtod(line, NULL) : 0;
    if (file) fclose(file);
    arena_destroy(&arena);
    return tasks / (double)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1L);
}

double capture_expect(Capture *capture, PauseKind kind) {
    Workload *counted = &capture->workload;
    bool has_counters = jvm_read_counters(&capture->jvm);
    Gauges gauges = counters_gauges(&capture->jvm.counters);
    counted->threads = MAX(gauges.threads, capture->sample.values[LEVEL_THREADS]);
    counted->classes = gauges.classes;
    counted->full_seconds = gauges.full_seconds;
    counted->load = load_of_machine();
    if (kind != PAUSE_HISTOGRAM && kind != PAUSE_DUMP) return pauses_expect(kind, counted);
    // Most of eden is garbage, once the start-up is over.
    uint64_t eden = gauges.heap_used - gauges.heap_survived;
    if (!counted->objects)
        counted->live_bytes = has_counters ? gauges.heap_survived + (gauges.collections ? eden / 4 : eden)
                                           : ask_heap_used(capture);
    // The heap may grow as much again as it did between the last two histograms.
    return pauses_expect(kind, counted) * fmax(1, capture->growth);
}

// The counters have the pause itself. The time of the answer includes what a concurrent collector does beside
// the program.
static char *request_paused(Capture *capture, PauseKind kind, AttachRequest request, double *seconds,
                            Arena *arena, Error *error) {
    request.expected_seconds = capture_expect(capture, kind);
    request.is_stopped = capture->is_stopped;
    if (!pauses_allow(&capture->consent, kind, request.expected_seconds, error)) return NULL;
    if (capture->is_stopped && *capture->is_stopped) return error_input(error, "it was interrupted"), NULL;
    jvm_read_counters(&capture->jvm);
    double start = os_uptime(), stopped = counters_gauges(&capture->jvm.counters).safepoint_seconds;
    char *answer = attach_request(&capture->jvm, request, arena, error);
    *seconds = os_uptime() - start;
    jvm_read_counters(&capture->jvm);
    stopped = counters_gauges(&capture->jvm.counters).safepoint_seconds - stopped;
    if (stopped > 0) *seconds = fmin(*seconds, stopped);
    capture->pause_count++;
    capture->total_pause += *seconds;
    capture->longest_pause = fmax(capture->longest_pause, *seconds);
    return answer;
}

bool capture_threads(Capture *capture, Error *error) {
    Arena arena = {0};
    double seconds;
    const char *answer = request_paused(capture, PAUSE_THREADS, (AttachRequest){.operation = "threaddump"},
                                        &seconds, &arena, error);
    bool ok = answer && save(capture, "thread dump", stamp_of(capture, GARBAGE_UNKNOWN), answer, error);
    arena_destroy(&arena);
    return ok;
}

static bool note_totals(Capture *capture, const char *histogram, double seconds, Error *error) {
    char *total = strstr(histogram, "\nTotal ");
    if (!total)
        return error_environment(error, "process %d gave no class histogram: %.*s", (int)capture->jvm.pid,
                                 (int)strcspn(histogram, "\n"), histogram);
    Workload *counted = &capture->workload;
    uint64_t before = counted->objects;
    counted->objects = strtoull(total + strlen("\nTotal "), &total, 10);
    counted->live_bytes = strtoull(total, NULL, 10);
    capture->growth = before ? fmin(2, (double)counted->objects / (double)before) : 1;
    // One slow histogram may be the machine's fault, and is not held against the next. Two are.
    double usual = 1.25 * capture->growth * counted->histogram_seconds;
    capture->was_slow = before && seconds > usual && !capture->was_slow;
    counted->histogram_seconds = capture->was_slow ? usual : seconds;
    return true;
}

bool capture_histogram(Capture *capture, Error *error) {
    Arena arena = {0};
    double seconds;
    AttachRequest request = {.operation = "inspectheap", .arguments = {"-live"}};
    const char *answer = request_paused(capture, PAUSE_HISTOGRAM, request, &seconds, &arena, error);
    // The JVM skips the collection while native code pins an array. A collector without an eden needs none.
    Gauges after = counters_gauges(&capture->jvm.counters);
    bool has_garbage = after.has_eden && after.collections == capture->sampler.gauges.collections;
    bool ok = answer && note_totals(capture, answer, seconds, error) &&
              save(capture, "class histogram",
                   stamp_of(capture, has_garbage ? GARBAGE_COUNTED : GARBAGE_NONE), answer, error) &&
              take_sample(capture, true, error);
    arena_destroy(&arena);
    return ok;
}

// A dump spells each reference in 8 bytes, and each object has a longer head there.
static uint64_t dump_bytes(const Capture *capture) {
    enum { CLASSES_BYTES = 8 * MB };
    return capture->workload.live_bytes * 7 / 4 + CLASSES_BYTES;
}

static bool write_dump(Capture *capture, const Handover *handover, Arena *arena, Error *error) {
    double seconds;
    AttachRequest request = {.operation = "dumpheap",
                             .arguments = {arena_format(arena, "%s/heap.hprof", handover->path), "-live"}};
    char *answer = request_paused(capture, PAUSE_DUMP, request, &seconds, arena, error);
    if (!answer) return false;
    if (!strstr(answer, "Heap dump file created")) {
        for (char *end = answer; (end = strchr(end, '\n'));) *end = ' ';
        return error_environment(error, "process %d could not write its dump: %s", (int)capture->jvm.pid,
                                 answer);
    }
    return take_sample(capture, true, error) &&
           handover_take(handover, "heap.hprof", path_of(capture, "heap.hprof"), error);
}

bool capture_dump(Capture *capture, Error *error) {
    enum { FIRST_WITH_SEGMENTS = 22 };
    capture_expect(capture, PAUSE_DUMP);
    HandoverNeed need = {.destination = capture->folder.path,
                         .bytes = dump_bytes(capture),
                         .is_written_twice = capture->launch.java_release >= FIRST_WITH_SEGMENTS ||
                                             !capture->launch.java_release};
    Arena arena = {0};
    Handover handover;
    bool ok = handover_open(&handover, &capture->jvm, &capture->launch, need, &arena, error) &&
              write_dump(capture, &handover, &arena, error);
    handover_close(&handover);
    arena_destroy(&arena);
    return ok;
}

// ---- The flight recorder

// The recorder's buffers, classes and objects stay until the JVM ends.
static bool can_spare_recorder(const Capture *capture, Error *error) {
    const Sample *sample = &capture->sample;
    const uint64_t *values = sample->values;
    const struct {
        const char *name;
        uint64_t used, limit, needed;
    } areas[] = {
        {"container", values[LEVEL_CONTAINER] - MIN(values[LEVEL_CONTAINER], values[LEVEL_CONTAINER_CACHE]),
         sample->limits[LEVEL_CONTAINER], 80 * MB},
        {"heap", capture->workload.live_bytes, sample->limits[LEVEL_HEAP_FLOOR], 12 * MB},
        {"metaspace", capture->sampler.gauges.metaspace, sample->limits[LEVEL_METASPACE], 16 * MB},
    };
    for (size_t i = 0; i < COUNT_OF(areas); i++)
        if (areas[i].limit && areas[i].used + areas[i].needed > areas[i].limit)
            return error_environment(
                error,
                "the JVM's %s has less than %s to spare for the flight recorder; watch it "
                "sooner after its start",
                areas[i].name, text_bytes(areas[i].needed).text);
    return true;
}

bool capture_start_recording(Capture *capture, double seconds, Error *error) {
    capture_expect(capture, PAUSE_HISTOGRAM);
    return can_spare_recorder(capture, error) &&
           pauses_allow(&capture->consent, PAUSE_RECORDING, capture_expect(capture, PAUSE_RECORDING),
                        error) &&
           recording_start(&capture->recording, &capture->jvm, &capture->launch, capture->folder.path,
                           seconds, &capture->arena, error);
}

bool capture_recording(Capture *capture, Error *error) {
    const char *path =
        path_of(capture, arena_format(&capture->arena, "%04zu-recording.jfr", ++capture->saved_count));
    if (!recording_write(&capture->recording, capture->folder.path, path, error)) return false;
    ARRAY_PUSH(&capture->files, path);
    return true;
}
