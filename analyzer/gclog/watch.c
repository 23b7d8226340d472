#include "analyzer/gclog/watch.h"

#include "analyzer/gclog/scan.h"
#include "analyzer/gclog/trend.h"

#include <math.h>

static const struct {
    GcWord start;
    GcMotive motive;
} MOTIVES[] = {
    {GC_WORD("System"), GC_FOR_APPLICATION},
    {GC_WORD("Metadata GC"), GC_FOR_METASPACE},
    {GC_WORD("Last ditch"), GC_FOR_METASPACE},
    {GC_WORD("Permanent Generation"), GC_FOR_METASPACE},
    {GC_WORD("G1 Humongous"), GC_FOR_HUMONGOUS},
    {GC_WORD("Heap Dump"), GC_FOR_DUMP},
    {GC_WORD("Heap Inspection"), GC_FOR_TOOL},
    {GC_WORD("Diagnostic Command"), GC_FOR_TOOL},
    {GC_WORD("JvmtiEnv"), GC_FOR_TOOL},
    {GC_WORD("WhiteBox"), GC_FOR_TOOL},
    {GC_WORD("G1 Periodic"), GC_FOR_TOOL},
    {GC_WORD("rasdump"), GC_FOR_DUMP},
    {GC_WORD("java.lang.System"), GC_FOR_APPLICATION},
    {GC_WORD("JavaLangSystem"), GC_FOR_APPLICATION},
};

static GcMotive motive_of(const GcEvent *event) {
    if (event->flags & GC_METASPACE_FULL) return GC_FOR_METASPACE;
    GcText cause = {event->cause.text, event->cause.text + sizeof event->cause.text};
    for (size_t i = 0; i < COUNT_OF(MOTIVES); i++)
        if (gc_scan_word(&cause, MOTIVES[i].start)) return MOTIVES[i].motive;
    return GC_FOR_SPACE;
}

void gc_watch_start(GcWatch *watch, int64_t number) {
    GcPoint absent = {.bytes = GC_UNKNOWN};
    *watch = (GcWatch){
        .run = {.number = number,
                .heap_max = GC_UNKNOWN,
                .thrash_time = NAN,
                .birth_date = NAN,
                .exit_date = NAN,
                .least_dumped = GC_UNKNOWN,
                .most_dumped = GC_UNKNOWN},
        .used = GC_UNKNOWN,
        .last = {absent, absent},
        .peak = {GC_UNKNOWN, GC_UNKNOWN},
        .valley = {absent, absent},
        .failure = {absent, absent},
    };
}

void gc_watch_destroy(GcWatch *watch) {
    gc_timeline_destroy(&watch->timeline);
}

// Moves the run's end to the event's. The clock never goes back, and counts collections if there are no
// times.
static void advance_clock(GcWatch *watch, const GcEvent *event) {
    GcRun *run = &watch->run;
    if (watch->events++ == 0) {
        run->timed = !isnan(event->time);
        watch->from_jvm_start =
            !watch->starts_late &&
            (event->id == GC_UNKNOWN ? event->time < GC_LATEST_FIRST_EVENT : event->id == 0);
        run->start = run->end = run->timed && !watch->from_jvm_start ? event->time : 0;
        run->start_date = event->date - (event->time - run->start);
        // In a log that has only dates, the first event is at 0.
        if (event->time > 0) run->birth_date = event->date - event->time;
    }
    if (event->kind == GC_EXIT) run->exit_date = event->date;
    run->has_exit |= event->kind == GC_EXIT;
    double duration = gc_or_zero(event->duration);
    if (gc_is_pause(event->kind)) watch->paused += duration;
    if (!run->timed)
        run->end += event->heap.after != GC_UNKNOWN;
    else if (event->time + duration > run->end)
        run->end = event->time + duration;
}

// What was allocated since the last collection is what the heap gained, plus what this one freed.
static void count_allocation(GcWatch *watch, const GcEvent *event) {
    const GcSpace *heap = &event->heap;
    if (heap->before == GC_UNKNOWN || heap->after == GC_UNKNOWN) return;
    if (watch->used == GC_UNKNOWN) watch->used = watch->from_jvm_start ? 0 : heap->before;
    // Other collections ran during this cycle, and have been credited with a part of what it shows.
    bool overlapped = gc_is_cycle(event->kind) && event->id < watch->used_id;
    int64_t freed = (overlapped ? watch->used : heap->before) - heap->after;
    if (gc_is_cycle(event->kind)) freed = event->freed == GC_UNKNOWN ? MAX(freed, 0) : event->freed;
    watch->run.allocated_more |= gc_is_cycle(event->kind) && event->freed == GC_UNKNOWN;
    // What a long cycle frees leaves the heap before the cycle reports it, so the balance can dip for a
    // while.
    int64_t gain = heap->after - watch->used + freed;
    watch->balance += (double)(event->freed == GC_UNKNOWN ? MAX(gain, 0) : gain);
    watch->run.allocated = MAX(watch->run.allocated, watch->balance);
    watch->used = heap->after;
    watch->used_id = event->id;
}

static void count_promotion(GcWatch *watch, const GcEvent *event) {
    // A failed collection declares old whatever it could not move.
    if ((event->kind != GC_YOUNG && event->kind != GC_YOUNG_CYCLE) || event->flags ||
        event->old.before == GC_UNKNOWN || event->old.after == GC_UNKNOWN)
        return;
    watch->promoted += (double)MAX(event->old.after - event->old.before, 0);
    watch->promotions++;
}

static void add_measured(GcWatch *watch, const GcPoint points[GC_LEVEL_COUNT]) {
    for (int level = 0; level < GC_LEVEL_COUNT; level++) {
        GcPoint point = points[level];
        if (point.bytes == GC_UNKNOWN) continue;
        point.measured = true;
        gc_timeline_add_point(&watch->timeline, (GcLevel)level, &point);
        watch->last[level] = point;
        watch->peak[level] = MAX(watch->peak[level], point.bytes);
    }
    watch->old_collections += points[GC_LEVEL_HEAP].bytes != GC_UNKNOWN;
}

// A valley that was still falling when something cut it short had not reached the floor.
static void end_valley(GcWatch *watch, bool complete) {
    if (watch->seeks_valley && (complete || watch->passed_valley)) add_measured(watch, watch->valley);
    watch->seeks_valley = watch->passed_valley = false;
    for (int level = 0; level < GC_LEVEL_COUNT; level++) watch->valley[level].bytes = GC_UNKNOWN;
}

static bool is_for_space(const GcWatch *watch) {
    return watch->motive == GC_FOR_SPACE || watch->motive == GC_FOR_HUMONGOUS;
}

static bool frees_memory(const GcEvent *event) {
    return event->kind != GC_PHASE && event->kind != GC_REMARK;
}

static void count_cost(GcWatch *watch, const GcEvent *event) {
    GcCost *cost = &watch->run.cost;
    double duration = gc_or_zero(event->duration);
    if (frees_memory(event) && event->heap.after != GC_UNKNOWN) {
        cost->collections++;
        cost->capacity_sum += (double)MAX(event->heap.capacity, event->heap.before);
        cost->most_left = MAX(cost->most_left, event->heap.after);
    }
    if (gc_is_cycle(event->kind)) {
        cost->cycles++;
        cost->cycle_time += duration;
    } else if (watch->motive == GC_FOR_APPLICATION || watch->motive == GC_FOR_METASPACE) {
        cost->fixed_time += duration;
    } else if (!is_for_space(watch)) {
        return;
    } else if (event->kind == GC_YOUNG) {
        cost->young_time += duration;
    } else {
        cost->old_time += duration;
        if (event->kind == GC_FULL) cost->longest_full = MAX(cost->longest_full, duration);
    }
}

// A cycle that is finished late keeps all that was allocated since it began, so it may free next to nothing.
static bool frees_much(const GcEvent *event) {
    return event->heap.before - event->heap.after > event->heap.before / 10;
}

static void follow_floor(GcWatch *watch, const GcEvent *event, const GcPoint points[GC_LEVEL_COUNT]) {
    GcKind kind = event->kind;
    bool has_size = points[GC_LEVEL_HEAP].bytes != GC_UNKNOWN;
    if (kind == GC_DEGENERATED && strcmp(event->name.text, GC_NAME_YOUNG) == 0) kind = GC_YOUNG;
    if (kind == GC_REMARK ||
        (kind == GC_CYCLE && (!has_size || strcmp(event->name.text, GC_NAME_OLD) == 0))) {
        end_valley(watch, true);
        watch->seeks_valley = true;
    } else if (kind == GC_FULL || kind == GC_CYCLE || (kind == GC_DEGENERATED && frees_much(event))) {
        end_valley(watch, false);
        add_measured(watch, points);
    } else if (has_size && (kind == GC_YOUNG || kind == GC_MIXED || kind == GC_YOUNG_CYCLE)) {
        for (int level = 0; level < GC_LEVEL_COUNT; level++)
            gc_timeline_add_point(&watch->timeline, (GcLevel)level, &points[level]);
        // A failed collection leaves garbage that it had no room to sort out.
        if (event->flags) return;
        int64_t lowest = watch->valley[GC_LEVEL_HEAP].bytes;
        watch->passed_valley = lowest != GC_UNKNOWN && points[GC_LEVEL_HEAP].bytes >= lowest;
        if (!watch->passed_valley) memcpy(watch->valley, points, sizeof watch->valley);
    }
}

// Whether a collection of the whole heap, which the JVM needed, left it nearly as full as it was.
static bool is_futile(const GcWatch *watch, const GcEvent *event, int64_t left) {
    double room = (double)watch->run.heap_max;
    if (left == GC_UNKNOWN || room <= 0 || !is_for_space(watch)) return false;
    if (event->kind == GC_CYCLE) return (double)left > 0.85 * room && strstr(event->cause.text, "Stall");
    // The old generation is often only two thirds of the heap.
    return event->kind == GC_FULL && (double)left > 0.6 * room &&
           (double)(event->heap.before - event->heap.after) < 0.2 * room;
}

static bool allocated_little_since(const GcWatch *watch, double allocated, double share_of_heap) {
    return watch->run.allocated - allocated <= fmax(1 << 20, share_of_heap * (double)watch->run.heap_max);
}

// Back to back: the application got little time since the last, or did little with it.
static bool follows_thrash(const GcWatch *watch, double duration) {
    const GcThrash *thrash = &watch->thrash;
    if (thrash->count == 0) return false;
    if (allocated_little_since(watch, thrash->allocated, 0.02)) return true;
    return watch->run.timed && duration > 0 ? watch->run.end - thrash->end < 4 * duration
                                            : thrash->since <= 1;
}

static void follow_thrash(GcWatch *watch, const GcEvent *event, const GcPoint *floor) {
    GcThrash *thrash = &watch->thrash;
    if (!is_futile(watch, event, floor->bytes)) {
        thrash->since += frees_memory(event);
        return;
    }
    double end = watch->run.end, duration = gc_or_zero(event->duration);
    if (!follows_thrash(watch, duration))
        *thrash =
            (GcThrash){.first = *event, .start = watch->run.timed ? end - duration : end, .floor = *floor};
    thrash->count++;
    thrash->last = *event;
    thrash->end = end;
    thrash->allocated = watch->run.allocated;
    thrash->paused += duration;
    thrash->freed +=
        (double)(event->freed == GC_UNKNOWN ? MAX(event->heap.before - event->heap.after, 0) : event->freed);
    thrash->since = 0;
    if (thrash->count >= GC_LEAST_THRASH) watch->last_thrash = *thrash;
}

// Before it gives up, a JVM repeats the full collection and clears soft references.
static bool is_vain_repeat(const GcWatch *watch, const GcEvent *event) {
    return watch->after_needed_full && event->heap.after != GC_UNKNOWN &&
           allocated_little_since(watch, watch->last[GC_LEVEL_HEAP].allocated, 0.002) &&
           (double)(event->heap.before - event->heap.after) < 0.05 * (double)watch->run.heap_max;
}

static GcPoint point_after(const GcWatch *watch, const GcEvent *event, int64_t bytes) {
    return (GcPoint){.time = watch->run.end,
                     .allocated = watch->run.allocated,
                     .bytes = bytes,
                     .running = watch->run.end - watch->paused,
                     .exact =
                         event->kind == GC_FULL || (event->kind == GC_CYCLE && event->live != GC_UNKNOWN)};
}

void gc_watch_event(GcWatch *watch, const GcEvent *event, const GcJvm *jvm) {
    GcRun *run = &watch->run;
    // A first line that is cut off may have lost its time, and the run's clock then starts with the second.
    if (watch->events == 1 && !run->timed && !isnan(event->time)) {
        gc_watch_destroy(watch);
        gc_watch_start(watch, run->number);
    }
    watch->motive = motive_of(event);
    advance_clock(watch, event);
    run->jvm = *jvm;
    run->heap_max = jvm->heap_max > 0 ? jvm->heap_max : MAX(run->heap_max, event->heap.capacity);

    watch->dumped |= watch->motive == GC_FOR_DUMP;
    if (watch->motive == GC_FOR_DUMP && event->kind == GC_FULL && event->heap.after != GC_UNKNOWN) {
        if (run->most_dumped == GC_UNKNOWN || event->heap.after < run->least_dumped)
            run->least_dumped = event->heap.after;
        run->most_dumped = MAX(run->most_dumped, event->heap.after);
    }
    if (event->kind == GC_OUT_OF_MEMORY) {
        run->out_of_memory = true;
        run->failure = *event;
        bool metaspace = strcmp(event->area.text, "metaspace") == 0;
        GcLevel level = metaspace ? GC_LEVEL_METASPACE : GC_LEVEL_HEAP;
        if (metaspace || strcmp(event->area.text, "heap") == 0) watch->failure[level] = watch->last[level];
        run->metaspace_exhausted |= metaspace;
    }
    if (event->kind >= GC_STALL) return;
    count_allocation(watch, event);
    count_cost(watch, event);
    count_promotion(watch, event);
    GcSample sample = {.time = run->end,
                       .heap_before = event->heap.before,
                       .heap_after = frees_memory(event) ? event->heap.after : GC_UNKNOWN,
                       .pause_max = gc_is_pause(event->kind) ? event->duration : 0};
    gc_timeline_add_sample(&watch->timeline, &sample);
    const GcPoint points[GC_LEVEL_COUNT] = {
        [GC_LEVEL_HEAP] =
            point_after(watch, event, event->live == GC_UNKNOWN ? event->heap.after : event->live),
        [GC_LEVEL_METASPACE] = point_after(watch, event, event->metaspace.after)};
    // Before JDK 8 a full collection has no cause, and may be the application's own.
    bool needed_full = event->kind == GC_FULL && event->cause.text[0] && is_for_space(watch);
    if (needed_full && is_vain_repeat(watch, event)) watch->failure[GC_LEVEL_HEAP] = points[GC_LEVEL_HEAP];
    watch->after_needed_full = needed_full;
    if (event->flags & GC_METASPACE_FULL) {
        run->metaspace_exhausted = true;
        watch->failure[GC_LEVEL_METASPACE] = points[GC_LEVEL_METASPACE];
    }
    follow_floor(watch, event, points);
    follow_thrash(watch, event, &points[GC_LEVEL_HEAP]);
}

void gc_watch_end(GcWatch *watch) {
    // A dying JVM goes on a little: the error unwinds, other threads finish, and a dump is written.
    const double aftermath = 0.5;
    end_valley(watch, false);
    GcRun *run = &watch->run;
    const GcThrash *thrash = &watch->last_thrash;
    run->ends_in_thrash = thrash->count > 0 && allocated_little_since(watch, thrash->allocated, aftermath);
    run->ends_exhausted = run->ends_in_thrash ||
                          (watch->failure[GC_LEVEL_HEAP].bytes != GC_UNKNOWN &&
                           allocated_little_since(watch, watch->failure[GC_LEVEL_HEAP].allocated, aftermath));
    if (run->ends_in_thrash) run->thrash_time = thrash->start;
}

static GcTrend trend_of(const GcWatch *watch, GcLevel level, Arena *arena) {
    const GcRun *run = &watch->run;
    bool heap = level == GC_LEVEL_HEAP;
    bool exhausted = heap ? run->ends_exhausted : run->metaspace_exhausted;
    GcPoint cutoff = exhausted ? watch->failure[level] : watch->last[level];
    if (heap && run->ends_in_thrash) cutoff = watch->last_thrash.floor;
    cutoff.measured = true;
    GcTrendInput input = {
        .timeline = &watch->timeline,
        .level = level,
        .last = watch->last[level],
        .cutoff = cutoff,
        .exhausted = exhausted,
        .timed = run->timed,
        .from_jvm_start = watch->from_jvm_start,
        .allocated = run->allocated,
        .allocated_more = run->allocated_more,
        .peak = watch->peak[level],
        .limit = heap ? run->heap_max : run->jvm.metaspace_max,
        .start = run->start,
        .end = run->end,
    };
    return gc_trend_of(&input, arena);
}

GcRun gc_watch_result(const GcWatch *watch, Arena *arena) {
    GcRun run = watch->run;
    run.floor = trend_of(watch, GC_LEVEL_HEAP, arena);
    run.metaspace = trend_of(watch, GC_LEVEL_METASPACE, arena);
    if (watch->used == GC_UNKNOWN) run.allocated = NAN;
    run.survival = NAN;
    if (run.floor.count > 0 && run.allocated > 0) {
        int64_t first = watch->from_jvm_start ? 0 : run.floor.points[0].bytes;
        run.survival = fmin(1, (double)MAX(run.floor.end - first, 0) / run.allocated);
    }
    run.sample_count = watch->timeline.samples.count;
    run.samples = arena_copy(arena, watch->timeline.samples.items, run.sample_count, sizeof *run.samples);
    return run;
}
