#include "analyzer/heap/descent.h"

#include "analyzer/heap/climb.h"
#include "base/bits.h"
#include "base/wide.h"
#include "base/workers.h"

#include <string.h>

enum {
    SAMPLES = 16384,
    STATES_PER_HUGE_PAGE = 1 << 19,
    CHUNKS_PER_TASK = 16,
    SCOUTED_STEPS = 6,
    SCOUTED_AT_ONCE = 128,
    RECENT_BITS = 12,
    RECENT_STEPS = 1 << RECENT_BITS,
    SKIPPED_AT_ONCE = 32,
    LOOK_AHEAD = 96
};

// A typical transition that was taken lately.
typedef struct {
    uint64_t key; // 0 if the place is empty
    uint32_t state;
} Recent;

typedef struct DescentWorker {
    Recent *recent;
    StateTally *tallies; // by state
    Trail trail;
    ColumnCursor labels, classes;
    char apart[64]; // keeps two workers out of one cache line
} Worker;

void descent_begin(Descent *descent) {
    const Heap *heap = descent->query->heap;
    // Each page of a last part that fills no huge page would be read and then written, and fault twice.
    size_t count = heap->object_count < STATES_PER_HUGE_PAGE / 2
                       ? heap->object_count
                       : round_up(heap->object_count, STATES_PER_HUGE_PAGE);
    descent->state_of = pages_new(count, sizeof(uint32_t));
    descent->workers = memory_new(heap->threads, sizeof(Worker));
    for (Worker *worker = descent->workers; worker < descent->workers + heap->threads; worker++) {
        worker->recent = memory_new(RECENT_STEPS, sizeof(Recent));
        worker->labels.column = &heap->columns[COLUMN_HOLDER_LABEL];
        worker->classes.column = &heap->columns[COLUMN_CLASS];
    }
}

// Its lowest bit keeps a key from being 0.
static inline uint64_t kind_of(Label label, ClassIndex klass) {
    return (uint64_t)label << 33 | (uint64_t)klass << 1 | 1;
}

static inline Label label_of(uint64_t kind) {
    return (Label)(kind >> 33);
}

static inline uint64_t key_of(uint32_t from, uint64_t kind) {
    return (uint64_t)from << 41 | kind;
}

// Most steps wait for the state before them, so that is only added to this.
static inline uint32_t hash_of(Label label, ClassIndex klass) {
    return (klass << 8 | label) * 0x9E3779B1U >> (32 - RECENT_BITS);
}

static inline uint32_t step(const Descent *descent, Recent *all_recent, uint32_t from, ObjectIndex above,
                            Label label, ClassIndex klass, ObjectIndex object) {
    uint64_t key = key_of(from, kind_of(label, klass));
    Recent *recent = &all_recent[(hash_of(label, klass) + from) % RECENT_STEPS];
    if (recent->key == key) return recent->state;
    const Heap *heap = descent->query->heap;
    if (klass >= heap->classes.count) klass = 0;
    Transition next = descent->step(descent->context, from, above, label, klass, object);
    if (next.is_typical && klass != heap->class_class) *recent = (Recent){key, next.state};
    return next.state;
}

static uint32_t follow(const Descent *descent, Worker *worker, ObjectIndex object) {
    const Heap *heap = descent->query->heap;
    _Atomic uint32_t *state_of = descent->state_of;
    uint32_t state = climb_to_known(heap, descent->tree, state_of, &object, &worker->trail);
    const Trail trail = worker->trail;
    if (state == STATE_UNKNOWN)
        state = heap_reachability(heap, trail.items[trail.count - 1]) == REACH_NONE ? STATE_UNREACHABLE
                                                                                    : STATE_TOP;
    Recent *recent = worker->recent;
    bool has_labels = descent->tree == COLUMN_HOLDER;
    for (size_t at = trail.count; at-- > 0;) {
        ObjectIndex above = object;
        object = trail.items[at];
        Label label = has_labels ? (Label)trail_get(&trail, at, &worker->labels) : 0;
        if (state != STATE_UNREACHABLE)
            state = step(descent, recent, state, above, label,
                         (ClassIndex)trail_get(&trail, at, &worker->classes), object);
        atomic_store_explicit(&state_of[object], state, memory_order_relaxed);
    }
    return state;
}

uint32_t descent_follow(Descent *descent, ObjectIndex object) {
    return follow(descent, descent->workers, object);
}

// Loads what the climbs from these objects will read. Climbing side by side, they wait for memory only once a
// step.
static void scout(const Descent *descent, ObjectIndex *objects, size_t count) {
    const Heap *heap = descent->query->heap;
    const _Atomic uint32_t *state_of = descent->state_of;
    for (unsigned steps = 0; steps < SCOUTED_STEPS && count > 0; steps++) {
        size_t unknown = 0;
        for (size_t i = 0; i < count; i++) __builtin_prefetch(&state_of[objects[i]]);
        for (size_t i = 0; i < count; i++) {
            objects[unknown] = objects[i];
            unknown += atomic_load_explicit(&state_of[objects[i]], memory_order_relaxed) == STATE_UNKNOWN;
        }
        count = unknown;
        for (size_t i = 0; i < count; i++) {
            column_prefetch(&heap->columns[descent->tree], objects[i]);
            column_prefetch(&heap->columns[COLUMN_HOLDER_LABEL], objects[i]);
            column_prefetch(&heap->columns[COLUMN_CLASS], objects[i]);
        }
        for (size_t i = 0; i < count; i++) objects[i] = heap_get_object(heap, descent->tree, objects[i]);
    }
}

// Some objects of one chunk, with their values in the chunk's order.
typedef struct {
    ObjectIndex first;
    size_t count;
    uint32_t places[CHUNK_VALUES]; // only where classes are chosen
    uint64_t classes[CHUNK_VALUES], sizes[CHUNK_VALUES];
} Rows;

// Those that count. Returns false if there are none.
static bool choose_rows(const Descent *descent, uint64_t chunk, Rows *rows) {
    const Heap *heap = descent->query->heap;
    const bool *is_chosen = descent->is_chosen;
    size_t count = column_read(&heap->columns[COLUMN_CLASS], chunk, rows->classes),
           chosen = is_chosen ? 0 : count;
    for (size_t i = 0, class_count = heap->classes.count; is_chosen && i < count; i++) {
        rows->places[chosen] = (uint32_t)i;
        chosen += rows->classes[i] < class_count && is_chosen[rows->classes[i]];
    }
    rows->first = (ObjectIndex)(chunk * CHUNK_VALUES);
    rows->count = chosen;
    return chosen > 0 && column_read(&heap->columns[COLUMN_SHALLOW], chunk, rows->sizes);
}

// The place of the first size at which the sum reaches `*left`, or `count`. The sum is taken from `*left`.
WIDE static size_t skip_bytes(const uint64_t *sizes, size_t at, size_t count, int64_t *left) {
    for (; count - at >= SKIPPED_AT_ONCE; at += SKIPPED_AT_ONCE) {
        uint64_t sum = 0;
        for (size_t i = 0; i < SKIPPED_AT_ONCE; i++) sum += sizes[at + i];
        if (sum >= (uint64_t)*left) break;
        *left -= (int64_t)sum;
    }
    while (at < count && (*left -= (int64_t)(sizes[at] & INT64_MAX)) > 0) at++;
    return at;
}

static ByteSamples take_samples(const Descent *descent) {
    const Heap *heap = descent->query->heap;
    const Column *column = &heap->columns[COLUMN_SHALLOW];
    const bool *is_chosen = descent->is_chosen;
    Totals chosen = {0};
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        if (is_chosen && !is_chosen[i]) continue;
        chosen.instances += heap->classes.items[i].totals.instances;
        chosen.shallow += heap->classes.items[i].totals.shallow;
    }
    // Uneven strides keep the sample from falling in step with a pattern of allocation.
    uint64_t stride = chosen.instances <= SAMPLES ? 1 : 2 * chosen.shallow / SAMPLES + 1, random = 1;
    int64_t left = 0;
    ByteSamples samples = {0};
    Rows rows;
    for (uint64_t chunk = 0; chunk < column->chunk_count && !query_is_cancelled(descent->query); chunk++) {
        if (is_chosen && !choose_rows(descent, chunk, &rows)) continue;
        size_t count = is_chosen ? rows.count : column_read(column, chunk, rows.sizes);
        for (size_t i = 0; is_chosen && i < count; i++) rows.sizes[i] = rows.sizes[rows.places[i]];
        for (size_t i = 0; (i = skip_bytes(rows.sizes, i, count, &left)) < count; i++) {
            ObjectIndex object = (ObjectIndex)(chunk * CHUNK_VALUES + (is_chosen ? rows.places[i] : i));
            // It stands for the stride before it, and for what of itself lies past that.
            ARRAY_PUSH(&samples, (ByteSample){object, stride / 2 + (uint64_t)-left});
            left = (int64_t)((random = map_mix(random, 1)) % stride);
        }
    }
    return samples;
}

static size_t count_tasks(const Heap *heap) {
    return heap->columns[COLUMN_CLASS].chunk_count / CHUNKS_PER_TASK + 1;
}

static void load_chunks(Query *query, size_t task) {
    static const ColumnId CLIMBED[] = {COLUMN_HOLDER, COLUMN_CLASS, COLUMN_HOLDER_LABEL};
    for (size_t i = 0; i < COUNT_OF(CLIMBED) && !query_is_cancelled(query); i++) {
        const Column *column = &query->heap->columns[CLIMBED[i]];
        for (uint64_t chunk = task * CHUNKS_PER_TASK;
             chunk < MIN((task + 1) * CHUNKS_PER_TASK, column->chunk_count); chunk++)
            column_load(column, chunk);
    }
}

void descent_load(Query *query) {
    for (size_t task = 0; task < count_tasks(query->heap); task++) load_chunks(query, task);
}

static void follow_samples(Descent *descent, ByteSamples samples) {
    for (size_t first = 0; first < samples.count && !query_is_cancelled(descent->query);
         first += SCOUTED_AT_ONCE) {
        ObjectIndex objects[SCOUTED_AT_ONCE];
        size_t count = MIN(samples.count - first, SCOUTED_AT_ONCE);
        for (size_t i = 0; i < count; i++) objects[i] = samples.items[first + i].object;
        scout(descent, objects, count);
        for (size_t i = 0; i < count; i++) descent_follow(descent, samples.items[first + i].object);
    }
}

typedef struct {
    Descent *descent;
    size_t tasks;
    ByteSamples samples;
} Sampling;

// The samples are followed from the first, so the loading starts at the other end.
static void sample_or_load(void *context, size_t task, unsigned worker) {
    (void)worker;
    Sampling *sampling = context;
    if (task == 0)
        follow_samples(sampling->descent, sampling->samples = take_samples(sampling->descent));
    else
        load_chunks(sampling->descent->query, sampling->tasks - 1 - task);
}

ByteSamples descent_sample(Descent *descent) {
    const Heap *heap = descent->query->heap;
    // With a sample in nearly every chunk, the climbs will need them all.
    bool loads = heap->threads > 1 && descent->tree == COLUMN_HOLDER && !descent->is_chosen &&
                 heap->columns[COLUMN_HOLDER].chunk_count <= SAMPLES / 2;
    Sampling sampling = {descent, .tasks = 1 + (loads ? count_tasks(heap) : 0)};
    workers_run(heap->threads, sampling.tasks, sample_or_load, &sampling);
    return sampling.samples;
}

// The step to each object of a chunk.
typedef struct {
    uint64_t aboves[CHUNK_VALUES + LOOK_AHEAD], kinds[CHUNK_VALUES];
    uint32_t hashes[CHUNK_VALUES];
} Steps;

WIDE static void read_steps(const Descent *descent, uint64_t chunk, const uint64_t *restrict classes,
                            Steps *restrict steps) {
    const Heap *heap = descent->query->heap;
    column_read(&heap->columns[COLUMN_HOLDER_LABEL], descent->tree == COLUMN_HOLDER ? chunk : UINT64_MAX,
                steps->kinds);
    size_t count = column_read(&heap->columns[descent->tree], chunk, steps->aboves);
    uint32_t last = heap->object_count - 1;
    for (size_t i = 0; i < count; i++) {
        steps->aboves[i] = MIN((uint32_t)steps->aboves[i], last);
        steps->hashes[i] = hash_of((Label)steps->kinds[i], (ClassIndex)classes[i]);
        steps->kinds[i] = kind_of((Label)steps->kinds[i], (ClassIndex)classes[i]);
    }
    memset(steps->aboves + count, 0, LOOK_AHEAD * sizeof *steps->aboves);
}

// Takes the steps that were taken lately from a known state. Lists the places of the others, and returns
// their number.
static size_t take_recent_steps(const Descent *descent, const Recent *all_recent, const Rows *rows,
                                const Steps *steps, uint32_t *restrict others) {
    _Atomic uint32_t *state_of = descent->state_of, *states = state_of + rows->first;
    size_t other_count = 0;
    bool has_gaps = descent->is_chosen;
    for (size_t i = 0, count = rows->count; i < count; i++) {
        size_t place = has_gaps ? rows->places[i] : i;
        __builtin_prefetch(&state_of[steps->aboves[place + LOOK_AHEAD]]);
        if (atomic_load_explicit(&states[place], memory_order_relaxed) != STATE_UNKNOWN) continue;
        uint32_t from = atomic_load_explicit(&state_of[steps->aboves[place]], memory_order_relaxed);
        const Recent *recent = &all_recent[(steps->hashes[place] + from) % RECENT_STEPS];
        if (recent->key == key_of(from, steps->kinds[place]))
            atomic_store_explicit(&states[place], recent->state, memory_order_relaxed);
        else
            others[other_count++] = (uint32_t)place;
    }
    return other_count;
}

static void take_other_steps(const Descent *descent, Worker *worker, const Rows *rows, const Steps *steps,
                             const uint32_t *places, size_t count) {
    ObjectIndex first = rows->first, far[SCOUTED_AT_ONCE];
    size_t far_count = 0;
    bool has_gaps = descent->is_chosen;
    for (const uint32_t *place = places; place < places + count; place++) {
        ObjectIndex above = far[far_count] = (ObjectIndex)steps->aboves[*place];
        far_count += has_gaps | (above - first >= CHUNK_VALUES);
    }
    scout(descent, far, far_count);

    _Atomic uint32_t *state_of = descent->state_of;
    for (const uint32_t *place = places; place < places + count; place++) {
        ObjectIndex object = first + *place, above = (ObjectIndex)steps->aboves[*place];
        uint32_t from = atomic_load_explicit(&state_of[above], memory_order_relaxed);
        uint32_t state = from > STATE_UNREACHABLE && above != object
                             ? step(descent, worker->recent, from, above, label_of(steps->kinds[*place]),
                                    (ClassIndex)rows->classes[*place], object)
                             : follow(descent, worker, object);
        atomic_store_explicit(&state_of[object], state, memory_order_relaxed);
    }
}

static void find_states(const Descent *descent, Worker *worker, const Rows *rows, uint64_t chunk) {
    Steps steps;
    read_steps(descent, chunk, rows->classes, &steps);
    uint32_t others[CHUNK_VALUES];
    size_t count = take_recent_steps(descent, worker->recent, rows, &steps, others);
    for (size_t done = 0; done < count; done += SCOUTED_AT_ONCE)
        take_other_steps(descent, worker, rows, &steps, others + done, MIN(count - done, SCOUTED_AT_ONCE));
}

static void count_chunk(const Descent *descent, Worker *worker, uint64_t chunk) {
    Rows rows;
    if (!choose_rows(descent, chunk, &rows)) return;
    find_states(descent, worker, &rows, chunk);
    bool has_gaps = descent->is_chosen;
    uint64_t retained[CHUNK_VALUES];
    column_read(&descent->query->heap->columns[COLUMN_RETAINED], has_gaps ? UINT64_MAX : chunk, retained);
    const _Atomic uint32_t *states = descent->state_of + rows.first;
    StateTally *tallies = worker->tallies;
    for (size_t i = 0, count = rows.count; i < count; i++) {
        size_t place = has_gaps ? rows.places[i] : i;
        StateTally *tally = &tallies[atomic_load_explicit(&states[place], memory_order_relaxed)];
        uint64_t shallow = rows.sizes[place], size = retained[place];
        tally->objects++;
        tally->shallow += shallow;
        tally->retained += size;
        if (size <= tally->largest) continue;
        tally->largest = size;
        tally->example = (ObjectIndex)(rows.first + place);
    }
}

static void count_chunks(void *context, size_t task, unsigned worker) {
    const Descent *descent = context;
    if (query_is_cancelled(descent->query)) return;
    for (uint64_t chunk = task * CHUNKS_PER_TASK; chunk < (task + 1) * CHUNKS_PER_TASK; chunk++)
        count_chunk(descent, &descent->workers[worker], chunk);
    query_advance(descent->query, (uint64_t)CHUNKS_PER_TASK * CHUNK_VALUES);
}

static void tally_add(StateTally *sum, StateTally more) {
    sum->objects += more.objects;
    sum->shallow += more.shallow;
    sum->retained += more.retained;
    if (more.largest < sum->largest || (more.largest == sum->largest && more.example > sum->example)) return;
    sum->largest = more.largest;
    sum->example = more.example;
}

StateTally *descent_count(Descent *descent, size_t state_count) {
    const Heap *heap = descent->query->heap;
    Worker *workers = descent->workers;
    for (unsigned i = 0; i < heap->threads; i++)
        workers[i].tallies = memory_new(state_count, sizeof(StateTally));
    workers_run(heap->threads, count_tasks(heap), count_chunks, descent);
    StateTally *sums = memory_new(state_count, sizeof *sums);
    for (const Worker *worker = workers; worker < workers + heap->threads; worker++) {
        for (size_t i = 0; i < state_count; i++) tally_add(&sums[i], worker->tallies[i]);
        free(worker->tallies);
        free(worker->recent);
        pages_free(worker->trail.items);
    }
    free(workers);
    return sums;
}
