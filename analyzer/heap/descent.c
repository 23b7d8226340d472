#include "analyzer/heap/descent.h"

#include "analyzer/heap/climb.h"
#include "base/wide.h"
#include "base/workers.h"

enum { SAMPLES = 16384, CHUNKS_PER_TASK = 16, SCOUTED_STEPS = 6, RECENT_BITS = 12, SKIPPED_AT_ONCE = 32 };

// A typical transition that was taken lately.
typedef struct {
    uint64_t key; // 0 if the place is empty
    uint32_t state;
} Recent;

typedef struct DescentWorker {
    Recent *recent;
    StateTally *tallies; // by state
    Trail trail;
    char apart[64]; // keeps two workers out of one cache line
} Worker;

void descent_load(Query *query) {
    static const ColumnId READ[] = {COLUMN_HOLDER, COLUMN_HOLDER_LABEL, COLUMN_CLASS};
    for (size_t i = 0; i < COUNT_OF(READ); i++) {
        const Column *column = &query->heap->columns[READ[i]];
        for (uint64_t chunk = 0; chunk < column->chunk_count && !query_is_cancelled(query); chunk++)
            column_load(column, chunk);
    }
}

void descent_begin(Descent *descent) {
    const Heap *heap = descent->query->heap;
    descent->state_of = pages_new(heap->object_count, sizeof(uint32_t));
    descent->workers = memory_new(heap->threads, sizeof(Worker));
    for (unsigned i = 0; i < heap->threads; i++)
        descent->workers[i].recent = memory_new(1 << RECENT_BITS, sizeof(Recent));
}

static inline uint32_t step(const Descent *descent, Recent *all_recent, uint32_t from, ObjectIndex above,
                            Label label, ClassIndex klass, ObjectIndex object) {
    uint64_t key = (uint64_t)from << 40 | (uint64_t)label << 32 | klass;
    Recent *recent = &all_recent[map_mix(key, 0) >> (64 - RECENT_BITS)];
    if (recent->key == key) return recent->state;
    const Heap *heap = descent->query->heap;
    Transition next = descent->step(descent->context, from, above, label, klass, object);
    if (next.is_typical && klass != heap->class_class) *recent = (Recent){key, next.state};
    return next.state;
}

static uint32_t follow(const Descent *descent, Worker *worker, ObjectIndex object) {
    const Heap *heap = descent->query->heap;
    Trail *trail = &worker->trail;
    uint32_t state = climb_to_known(heap, descent->tree, descent->state_of, &object, trail);
    if (state == STATE_UNKNOWN)
        state = heap_reachability(heap, trail->items[trail->count - 1]) == REACH_NONE ? STATE_UNREACHABLE
                                                                                      : STATE_TOP;
    while (trail->count > 0) {
        ObjectIndex above = object;
        object = trail->items[--trail->count];
        Label label = descent->tree == COLUMN_HOLDER ? (Label)heap_get(heap, COLUMN_HOLDER_LABEL, object) : 0;
        if (state != STATE_UNREACHABLE)
            state =
                step(descent, worker->recent, state, above, label, heap_class_index(heap, object), object);
        atomic_store_explicit(&descent->state_of[object], state, memory_order_relaxed);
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
    uint32_t places[CHUNK_VALUES];
    uint64_t classes[CHUNK_VALUES], sizes[CHUNK_VALUES];
} Rows;

// Those that count. Returns false if there are none.
static bool choose_rows(const Descent *descent, uint64_t chunk, Rows *rows) {
    const Heap *heap = descent->query->heap;
    const bool *is_chosen = descent->is_chosen;
    size_t count = column_read(&heap->columns[COLUMN_CLASS], chunk, rows->classes), chosen = 0;
    for (size_t i = 0, class_count = heap->classes.count; i < count; i++) {
        rows->places[chosen] = (uint32_t)i;
        chosen += rows->classes[i] < class_count && (!is_chosen || is_chosen[rows->classes[i]]);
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

ByteSamples descent_sample(Descent *descent) {
    ByteSamples samples = take_samples(descent);
    for (size_t i = 0; i < samples.count && !query_is_cancelled(descent->query); i++)
        descent_follow(descent, samples.items[i].object);
    return samples;
}

static void find_states(const Descent *descent, Worker *worker, const Rows *rows, uint64_t chunk) {
    const Heap *heap = descent->query->heap;
    uint64_t aboves[CHUNK_VALUES], labels[CHUNK_VALUES];
    column_read(&heap->columns[descent->tree], chunk, aboves);
    column_read(&heap->columns[COLUMN_HOLDER_LABEL], descent->tree == COLUMN_HOLDER ? chunk : UINT64_MAX,
                labels);

    ObjectIndex first = rows->first, last = heap->object_count - 1, far[CHUNK_VALUES];
    const uint32_t *end = rows->places + rows->count;
    size_t far_count = 0;
    bool has_gaps = descent->is_chosen;
    for (const uint32_t *place = rows->places; place < end; place++) {
        ObjectIndex above = far[far_count] = (ObjectIndex)MIN(aboves[*place], last);
        far_count += has_gaps | (above - first >= CHUNK_VALUES);
    }
    scout(descent, far, far_count);

    _Atomic uint32_t *state_of = descent->state_of;
    Recent *recent = worker->recent;
    for (const uint32_t *place = rows->places; place < end; place++) {
        ObjectIndex object = first + *place, above = (ObjectIndex)MIN(aboves[*place], last);
        if (atomic_load_explicit(&state_of[object], memory_order_relaxed) != STATE_UNKNOWN) continue;
        uint32_t from = atomic_load_explicit(&state_of[above], memory_order_relaxed);
        uint32_t state = from > STATE_UNREACHABLE && above != object
                             ? step(descent, recent, from, above, (Label)labels[*place],
                                    (ClassIndex)rows->classes[*place], object)
                             : follow(descent, worker, object);
        atomic_store_explicit(&state_of[object], state, memory_order_relaxed);
    }
}

static void count_chunk(const Descent *descent, Worker *worker, uint64_t chunk) {
    Rows rows;
    if (!choose_rows(descent, chunk, &rows)) return;
    find_states(descent, worker, &rows, chunk);
    uint64_t retained[CHUNK_VALUES];
    column_read(&descent->query->heap->columns[COLUMN_RETAINED], descent->is_chosen ? UINT64_MAX : chunk,
                retained);
    const _Atomic uint32_t *states = descent->state_of + rows.first;
    StateTally *tallies = worker->tallies;
    for (const uint32_t *place = rows.places, *end = place + rows.count; place < end; place++) {
        StateTally *tally = &tallies[atomic_load_explicit(&states[*place], memory_order_relaxed)];
        tally->objects++;
        tally->shallow += rows.sizes[*place];
        tally->retained += retained[*place];
        if (retained[*place] <= tally->largest) continue;
        tally->largest = retained[*place];
        tally->example = rows.first + *place;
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
    workers_run(heap->threads, heap->columns[COLUMN_CLASS].chunk_count / CHUNKS_PER_TASK + 1, count_chunks,
                descent);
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
