#include "analyzer/run/min_heap.h"

#include "analyzer/diagnose/advice.h"
#include "base/machine.h"
#include "base/text.h"

#include <assert.h>
#include <inttypes.h>

enum {
    MEGABYTE = 1 << 20,
    DEFAULT_FACTOR = 8,
    TELLING_FACTOR = 4, // running out at less than this multiple of the limit does not show a leak
    PRECISION = 32,     // the answer is exact to one part in this many, or to a megabyte
    // With slightly too little heap a program may collect for ever. It is stopped after this many times the
    // time that it took with enough.
    PATIENCE = 10,
    LEAST_PATIENCE_SECONDS = 10,
    ROOM_FOR_DUMPING = 4 * MEGABYTE, // for the classes that write the dump at exit
};

// Sizes that may not exceed the heap's.
static bool sizes_the_heap(const char *flag) {
    static const char *const PREFIXES[] = {"-Xms",
                                           "-Xmn",
                                           "-XX:InitialHeapSize=",
                                           "-XX:MinHeapSize=",
                                           "-XX:NewSize=",
                                           "-XX:MaxNewSize=",
                                           "-XX:SoftMaxHeapSize="};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++)
        if (text_starts_with(flag, PREFIXES[i])) return true;
    return false;
}

static const char *flag_for(const MinHeap *search, uint64_t limit, Arena *arena) {
    return arena_format(arena, "%s%" PRIu64 "m", LIMIT_FLAGS[search->area], limit / MEGABYTE);
}

static bool attempt(MinHeap *search, Lab *lab, uint64_t limit, double time_limit, Run *run, Error *error) {
    Variation variation = {.drops = search->area == AREA_HEAP ? sizes_the_heap : NULL,
                           .flag = flag_for(search, limit, &lab->arena),
                           .time_limit = time_limit};
    if (!lab_run(lab, variation, run, error)) return false;
    ARRAY_PUSH(&search->attempts, (Attempt){limit, run->ending, run->process.seconds});
    return true;
}

static uint64_t own_limit(const MinHeap *search, const Lab *lab, const Run *first) {
    uint64_t limit = scenario_flag_size(lab->scenario, LIMIT_FLAGS[search->area]);
    GcSummary *summary = limit > 0 ? NULL : lab_summarize_log(first);
    if (summary && summary->run.heap_max > 0) limit = (uint64_t)summary->run.heap_max;
    gc_summary_destroy(summary);
    return (limit + MEGABYTE - 1) / MEGABYTE * MEGABYTE;
}

static bool was_still_filling(const MinHeap *search, const Run *run) {
    GcSummary *summary =
        run->ending == END_TIMED_OUT && search->area == AREA_HEAP ? lab_summarize_log(run) : NULL;
    bool was = summary && (summary->run.ends_in_thrash || summary->run.floor.shape == GC_SHAPE_CLIMB);
    gc_summary_destroy(summary);
    return was;
}

static bool bisect(MinHeap *search, Lab *lab, uint64_t too_small, Attempt enough, Error *error) {
    double time_limit =
        MIN(lab->scenario->time_limit, MAX(PATIENCE * enough.seconds, LEAST_PATIENCE_SECONDS));
    search->least = enough.limit;
    while (search->least - too_small > MAX(search->least / PRECISION, MEGABYTE)) {
        uint64_t middle = (too_small + search->least) / 2 / MEGABYTE * MEGABYTE;
        Run run;
        if (!attempt(search, lab, middle, time_limit, &run, error)) return false;
        *(run.ending == END_COMPLETED ? &search->least : &too_small) = middle;
    }
    const char *flag = flag_for(search, search->least, &lab->arena);
    search->result = NEED_FOUND;
    search->finding = arena_format(&lab->arena, "The program completes with `%s`, and not with `%s`.", flag,
                                   flag_for(search, too_small, &lab->arena));
    search->experiment = (Experiment){VERDICT_OVERFLOW, search->finding, flag};
    return true;
}

// `last` is the run that ended the doubling, and `too_small` the largest limit that ran out.
static void give_up(MinHeap *search, Lab *lab, const Run *last, uint64_t too_small) {
    Arena *arena = &lab->arena;
    uint64_t own = search->attempts.items[0].limit;
    const char *largest = flag_for(search, too_small, arena);
    bool has_run_out = last->ending == END_RAN_OUT && last->area == search->area;
    if (too_small >= TELLING_FACTOR * own && (has_run_out || was_still_filling(search, last))) {
        search->result = NEED_OUTGROWS;
        search->finding =
            arena_format(arena,
                         "The program's need outgrows every size tried: it still runs out with `%s`, %" PRIu64
                         " times its own limit.",
                         largest, too_small / own);
        search->experiment = (Experiment){VERDICT_LEAK, search->finding, NULL};
        return;
    }
    const char *why = "`max_heap` or the machine's free memory allows too little more";
    if (!has_run_out)
        why = last->ending == END_RAN_OUT
                  ? arena_format(arena, "what runs out last is the area `%s`", AREA_NAMES[last->area])
                  : arena_format(arena, "with more it %s", ENDING_NAMES[last->ending]);
    search->result = NEED_UNDECIDED;
    search->bears_on_verdict = false;
    search->finding =
        arena_format(arena, "The search is undecided: the program runs out with `%s`, and %s.", largest, why);
}

bool min_heap_find(MinHeap *search, Lab *lab, const Run *first, Error *error) {
    const Scenario *scenario = lab->scenario;
    bool has_own_flag =
        first->area < AREA_THREADS && scenario_flag_size(scenario, LIMIT_FLAGS[first->area]) > 0;
    *search = (MinHeap){.area = has_own_flag ? first->area : AREA_HEAP};
    search->bears_on_verdict = first->area == search->area;
    uint64_t own = own_limit(search, lab, first), too_small = 0;
    if (own == 0)
        return error_input(error, "%s: --min-heap needs a size to start from; add -Xmx to the flags",
                           scenario->name);
    uint64_t ceiling =
        scenario->max_heap ? scenario->max_heap : MIN(DEFAULT_FACTOR * own, machine_free_memory() / 2);
    ceiling -= ceiling % MEGABYTE;
    ARRAY_PUSH(&search->attempts, (Attempt){own, first->ending, first->process.seconds});

    Run run = *first;
    uint64_t limit = own;
    while (run.ending == END_RAN_OUT) {
        too_small = limit;
        if (limit >= ceiling || run.area != search->area) break;
        limit = MIN(2 * limit, ceiling);
        if (!attempt(search, lab, limit, 0, &run, error)) return false;
    }
    if (run.ending == END_COMPLETED)
        return bisect(search, lab, too_small, (Attempt){limit, run.ending, run.process.seconds}, error);
    give_up(search, lab, &run, too_small);
    return true;
}

bool min_heap_run_with_room(const MinHeap *search, Lab *lab, Run *run, Error *error) {
    assert(search->result == NEED_FOUND && search->area == AREA_HEAP);
    uint64_t limit = search->least + search->least / 4 + ROOM_FOR_DUMPING;
    Variation variation = {
        .drops = sizes_the_heap, .flag = flag_for(search, limit, &lab->arena), .wants_dump = true};
    return lab_run(lab, variation, run, error);
}
