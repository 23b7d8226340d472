#include "analyzer/live/watch.h"

#include "analyzer/evidence/recording_sites.h"
#include "analyzer/evidence/settle.h"
#include "analyzer/knowledge/load.h"
#include "base/os.h"

#include <math.h>
#include <poll.h>
#include <string.h>

// Without a time given: how long a climb must last to be believed, how long all must be level, how long the
// allocating line is waited for, and the most.
static const double CLIMB_SECONDS = 60, STEADY_SECONDS = 120, LINE_SECONDS = 180, MOST_SECONDS = 600;
enum { CLIMB_ROUNDS = 6 };

static const char *const GAP_NAMES[GAP_COUNT] = {
    [GAP_HISTOGRAMS] = "Class histograms are missing",
    [GAP_RECORDING] = "No flight recording tells the allocating line",
    [GAP_DUMP] = "No dump names the owner",
    [GAP_THREADS] = "Thread dumps are missing",
    [GAP_LOGS] = "GC logs are missing",
};

typedef struct {
    Watch *watch;
    Capture *capture;
    Knowledge *knowledge;
    double start;
    double first_bytes, last_bytes, counted_at; // the live heap in the first histogram, and in the last
    double seconds_to_full;                     // at the pace between the last two
    double kept_at;                             // the last round whose files stay
    size_t spare_file;  // The files from this one on go at the next round; 0 if none do.
    double recorded_at; // when the recording was last written
    bool has_asked_dump;
} Run;

static bool is_stopped(const Capture *capture) {
    return capture->is_stopped && *capture->is_stopped;
}

// Records how an attempt went, and returns that. `cause` is read only after a failure.
static bool attempt(Watch *watch, Gap gap, bool ok, const Error *cause) {
    Capture *capture = watch->capture;
    if (!ok && (is_stopped(capture) || !jvm_state(&capture->jvm))) return false;
    bool is_new = !ok && !watch->gaps[gap];
    watch->gaps[gap] = ok ? NULL : arena_format(&capture->arena, "%s: %s.", GAP_NAMES[gap], cause->message);
    if (is_new) capture->consent.dialogue.tell(watch->gaps[gap]);
    return ok;
}

// It reads the folder as `analyze` will.
static bool find_trends(Watch *watch, const Knowledge *knowledge, Error *error) {
    watch_destroy(watch);
    watch->files.knowledge = knowledge;
    if (!files_gather(&watch->files, &watch->capture->folder.path, 1, error)) return false;
    measurements_settle(&watch->files.measurements);
    watch->trends = trends_of(&watch->files.measurements, &watch->arena);
    return true;
}

// By default histograms take at most 4% of the JVM's time, and come ever more rarely. But the second
// comes soon, and a heap that is filling fast gets its rounds before it is full.
static double interval_of(const Run *run) {
    enum {
        PAUSES_APART = 25,
        PAUSES_APART_IN_HASTE = 4,
        LEAST_SECONDS = 5,
        LEAST_ROUNDS = 10,
        ROUNDS_SO_FAR = 40
    };
    const Watch *watch = run->watch;
    if (watch->every > 0) return watch->every;
    double least = watch->seconds > 0 ? fmin(LEAST_SECONDS, watch->seconds / LEAST_ROUNDS) : LEAST_SECONDS;
    double pause = watch->gaps[GAP_HISTOGRAMS] ? 0 : watch->capture->workload.histogram_seconds;
    double most = (watch->seconds > 0 ? watch->seconds : MOST_SECONDS) / CLIMB_ROUNDS;
    double usual = fmax(fmax(least, fmin(PAUSES_APART * pause, most)), watch->elapsed / ROUNDS_SO_FAR);
    double hasty =
        watch->histograms == 1 && pause > 0 ? LEAST_SECONDS / 2.0 : run->seconds_to_full / CLIMB_ROUNDS;
    return fmin(usual, fmax(hasty, fmax(1, PAUSES_APART_IN_HASTE * pause)));
}

static double heap_limit(const Watch *watch) {
    uint64_t limit = MAX(watch->capture->sample.limits[LEVEL_HEAP_FLOOR],
                         watch->files.measurements.limits[LEVEL_HEAP_FLOOR]);
    return limit ? (double)limit : INFINITY;
}

static void note_histogram(Run *run) {
    Watch *watch = run->watch;
    double bytes = (double)watch->capture->workload.live_bytes, gain = bytes - run->last_bytes;
    if (watch->histograms++ == 0)
        run->first_bytes = bytes;
    else
        run->seconds_to_full =
            gain > 0 ? (heap_limit(watch) - bytes) / gain * (watch->elapsed - run->counted_at) : INFINITY;
    run->last_bytes = bytes;
    run->counted_at = watch->elapsed;
}

// Such a heap shows no steady climb any more, and there may be no later chance of a dump.
static bool has_filled(const Run *run) {
    double limit = heap_limit(run->watch);
    return run->last_bytes > 0.85 * limit && run->last_bytes - run->first_bytes > 0.05 * limit;
}

static void write_recording(Run *run) {
    Error cause;
    if (!run->capture->recording.is_running || run->recorded_at == run->watch->elapsed) return;
    attempt(run->watch, GAP_RECORDING, capture_recording(run->capture, &cause), &cause);
    run->recorded_at = run->watch->elapsed;
    run->spare_file = 0;
}

static bool take_round(Run *run, bool is_last, Error *error) {
    enum { DENSEST = 48 };
    static const double RECORDINGS_APART = 1.3;
    Watch *watch = run->watch;
    Capture *capture = run->capture;
    // A round soon after the last is kept only until the next, so that a long watch does not fill the disk.
    if (run->spare_file) capture_discard(capture, run->spare_file);
    bool is_spare = watch->elapsed - run->kept_at < watch->elapsed / DENSEST;
    run->spare_file = is_spare ? capture->files.count : 0;
    if (!is_spare) run->kept_at = watch->elapsed;
    Error cause;
    if (attempt(watch, GAP_HISTOGRAMS, capture_histogram(capture, &cause), &cause)) note_histogram(run);
    // What makes these fail shows in the histogram's gap.
    capture_native_memory(capture, &cause);
    capture_process(capture, &cause);
    if (watch->rounds++ == 0 || watch->trends.levels[LEVEL_THREADS].shape >= TREND_SLOWING)
        attempt(watch, GAP_THREADS, capture_threads(capture, &cause), &cause);
    // Only the recording tells of direct buffers.
    if (is_last || (watch->elapsed >= CLIMB_SECONDS && watch->elapsed >= RECORDINGS_APART * run->recorded_at))
        write_recording(run);
    watch->next_round = os_uptime() - run->start + interval_of(run);
    return find_trends(watch, run->knowledge, error);
}

static double time_left(const Trends *trends) {
    double least = trends->histograms.time_left;
    for (Level level = 0; level < LEVEL_COUNT; level++)
        if (level != LEVEL_HEAP_USED && level != LEVEL_CONTAINER)
            least = fmin(least, trends->levels[level].time_left);
    return least;
}

static bool is_steady(const Watch *watch) {
    static const Level WATCHED[] = {LEVEL_METASPACE, LEVEL_CLASSES, LEVEL_THREADS, LEVEL_DIRECT};
    const Trends *trends = &watch->trends;
    TrendShape heap =
        watch->histograms >= CLIMB_ROUNDS ? trends->histograms.shape : trends->levels[LEVEL_HEAP_FLOOR].shape;
    bool is_level =
        heap != TREND_UNKNOWN && heap <= TREND_SETTLED && trends->climbing_classes.shape <= TREND_SETTLED;
    for (size_t i = 0; i < COUNT_OF(WATCHED); i++)
        is_level &= trends->levels[WATCHED[i]].shape <= TREND_SETTLED;
    is_level &= trends->account.parts[PART_UNEXPLAINED].trend.shape <= TREND_SETTLED;
    return is_level && watch->rounds >= CLIMB_ROUNDS && watch->elapsed >= STEADY_SECONDS;
}

// The recording is written first, since the dump is what a JVM may not survive.
static void take_dump(Run *run) {
    Watch *watch = run->watch;
    Error cause;
    run->has_asked_dump = true;
    write_recording(run);
    bool ok = capture_dump(run->capture, &cause);
    if (ok || watch->dumped_at == 0) attempt(watch, GAP_DUMP, ok, &cause);
    if (!ok) return;
    watch->dumped_at = watch->elapsed;
    // The dump's collection has moved the sampled objects, and they are found in it by their addresses.
    if (run->capture->recording.is_running) capture_recording(run->capture, &cause);
}

// Whether the heap grows, not for new threads, and the recorder has yet to meet enough of what it gains. The
// newest samples are mostly of objects that will not last.
static bool lacks_samples(const Run *run) {
    enum { ENOUGH = 6 };
    const Watch *watch = run->watch;
    const Trends *trends = &watch->trends;
    if (!run->capture->recording.is_running || !run->capture->sampler.gauges.has_eden ||
        trends->climbing_classes.shape != TREND_CLIMB || trends->levels[LEVEL_THREADS].shape == TREND_CLIMB ||
        watch->elapsed >= LINE_SECONDS)
        return false;
    OldObjects objects = recording_old_objects(&watch->files.measurements);
    double lasting = jvm_now() - (watch->elapsed - run->recorded_at) - watch->elapsed / 4;
    size_t count = 0;
    for (size_t i = 0; i < trends->class_count && trend_gain(&trends->classes[i].bytes) > 0; i++)
        for (size_t k = 0; k < objects.count && trends->classes[i].bytes.shape == TREND_CLIMB; k++)
            count += objects.items[k]->date < lasting &&
                     strcmp(objects.items[k]->class_name, trends->classes[i].name) == 0;
    free(objects.items);
    return count < ENOUGH;
}

static void decide(Run *run) {
    enum { ROUNDS_TO_SPARE = 3, SECONDS_TO_SPARE = 15 };
    static const double NEAR_THE_LIMIT = 0.8;
    Watch *watch = run->watch;
    if (!trends_keep_growing(&watch->trends) && !has_filled(run)) {
        if (watch->seconds == 0 && is_steady(watch)) watch->end = WATCH_STEADY;
        return;
    }
    bool is_urgent = has_filled(run) ||
                     time_left(&watch->trends) < fmax(SECONDS_TO_SPARE, ROUNDS_TO_SPARE * interval_of(run));
    bool is_sure = is_urgent ||
                   (watch->elapsed >= CLIMB_SECONDS && watch->rounds >= CLIMB_ROUNDS && !lacks_samples(run));
    // Later the heap would be too large for the pause that is allowed.
    double share = capture_expect(run->capture, PAUSE_DUMP) / run->capture->consent.limit;
    if (!run->has_asked_dump && (is_sure || (share > NEAR_THE_LIMIT && share <= 1))) take_dump(run);
    if (is_sure && watch->seconds == 0) watch->end = WATCH_GROWING;
}

static bool follow(Run *run, Error *error) {
    enum { MOST_TICK_SECONDS = 10, TICKS_SO_FAR = 600 };
    Watch *watch = run->watch;
    double most = watch->seconds > 0 ? watch->seconds : MOST_SECONDS;
    while (watch->end == WATCH_GOING) {
        watch->elapsed = os_uptime() - run->start;
        if (is_stopped(run->capture) || !jvm_state(&run->capture->jvm)) {
            watch->end = is_stopped(run->capture) ? WATCH_INTERRUPTED : WATCH_JVM_ENDED;
            break;
        }
        if (!capture_sample(run->capture, error)) return false;
        if (watch->elapsed >= fmin(watch->next_round, most)) {
            if (!take_round(run, watch->elapsed >= most, error)) return false;
            decide(run);
        }
        if (watch->elapsed >= most && watch->end == WATCH_GOING) watch->end = WATCH_TIME_UP;
        // The last round comes at the end, and none just before it.
        if (watch->next_round > most - interval_of(run) / 2) watch->next_round = most;
        watch->show(watch);
        double tick = fmin(fmax(1, watch->elapsed / TICKS_SO_FAR), MOST_TICK_SECONDS);
        double wait = fmin(tick, watch->next_round - (os_uptime() - run->start));
        if (wait > 0 && watch->end == WATCH_GOING && !is_stopped(run->capture))
            poll(NULL, 0, (int)ceil(1000 * wait));
    }
    return true;
}

// After Ctrl-C the JVM is not paused again.
static void finish(Run *run) {
    Watch *watch = run->watch;
    Capture *capture = run->capture;
    Error cause;
    bool is_growing = trends_keep_growing(&watch->trends);
    if (watch->end == WATCH_TIME_UP && is_growing && watch->dumped_at < watch->elapsed / 2) take_dump(run);
    if (watch->end == WATCH_JVM_ENDED) return;
    if (watch->end == WATCH_INTERRUPTED && is_growing && !run->has_asked_dump)
        watch->gaps[GAP_DUMP] =
            arena_format(&capture->arena, "%s: watch again, and let it end by itself.", GAP_NAMES[GAP_DUMP]);
    write_recording(run);
    recording_stop(&capture->recording);
    attempt(watch, GAP_LOGS, capture_logs(capture, &cause), &cause);
}

bool watch_run(Watch *watch, Error *error) {
    enum { SPARE_SECONDS = 3600 };
    Capture *capture = watch->capture;
    size_t before = capture->files.count;
    // The recording is written once now, so that all that the recorder takes is there before the first round.
    Error cause;
    attempt(watch, GAP_RECORDING,
            capture_start_recording(capture, watch->seconds + SPARE_SECONDS, &cause) &&
                capture_recording(capture, &cause),
            &cause);
    capture_discard(capture, before);
    Run run = {.watch = watch, .capture = capture, .start = os_uptime(), .seconds_to_full = INFINITY};
    run.knowledge = knowledge_load((KnowledgeOptions){0}, error);
    bool ok = run.knowledge && follow(&run, error);
    if (ok) finish(&run);
    knowledge_destroy(run.knowledge);
    return ok;
}

void watch_destroy(Watch *watch) {
    files_destroy(&watch->files);
    arena_destroy(&watch->arena);
    watch->files = (EvidenceFiles){0};
    watch->arena = (Arena){0};
    watch->trends = (Trends){0};
}
