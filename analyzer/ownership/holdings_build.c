// Builds the holdings tree as an automaton. An object's state follows from its holder's state, the slot and
// its own class. States are made only along the chains of a sample, taken by bytes, so a heap with endless
// kinds of chain still gives a small tree; then every object is run through the finished automaton, in
// parallel.
#include "analyzer/ownership/holdings.h"

#include "analyzer/heap/climb.h"
#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"
#include "base/pages.h"
#include "base/workers.h"

#include <string.h>

enum {
    SAMPLES = 16384,
    MOST_STATES = 200000,
    MOST_DEPTH = 200,
    CHUNKS_PER_TASK = 16,
    SCOUTED_STEPS = 6,
    PLATFORM_ROUNDS = 3, // a map of maps is no recursion, but a map of maps of maps of maps is
};

// State numbers start with these, and each holding's state for its others follows its own.
enum { UNKNOWN, UNREACHABLE, TOP };

typedef enum { STATE_MEMBER, STATE_FOLDED, STATE_INSIDE, STATE_OTHER } StateKind;

typedef struct {
    uint32_t holding, other;
    StateKind kind;
} State;

typedef struct {
    uint64_t objects, bytes, largest;
    ObjectIndex example;
} Tally;

typedef struct {
    Query *query;
    const bool *is_chosen; // NULL for all classes
    Arena *arena;
    ClassIndex *kinds; // for each class, the first with the same stable name
    Map local_keys;    // object -> a key for the method that holds it as a local
    ARRAY(State) states;
    ARRAY(Holding) holdings;
    ARRAY(uint32_t) member_states; // by holding
    Map transitions, shared_states;
    _Atomic uint32_t *state_of; // by object
    bool is_sampling, has_vars;
    ARRAY(ByteSample) samples;
    Tally **tallies; // by worker, then state
    Trail *paths;    // by worker
} Builder;

static uint32_t add_state(Builder *builder, uint32_t holding, StateKind kind) {
    uint32_t other =
        kind == STATE_OTHER ? (uint32_t)builder->states.count : builder->member_states.items[holding] + 1;
    ARRAY_PUSH(&builder->states, (State){holding, other, kind});
    return (uint32_t)builder->states.count - 1;
}

static uint32_t add_holding(Builder *builder, Holding holding) {
    uint32_t index = (uint32_t)builder->holdings.count;
    ARRAY_PUSH(&builder->holdings, holding);
    ARRAY_PUSH(&builder->member_states, (uint32_t)builder->states.count);
    uint32_t state = add_state(builder, index, STATE_MEMBER);
    add_state(builder, index, STATE_OTHER);
    return state;
}

// The one state of that kind for this holding and class.
static uint32_t share_state(Builder *builder, uint32_t holding, StateKind kind, ClassIndex klass) {
    uint64_t state =
        map_put_first(&builder->shared_states, map_mix(map_mix(holding, 0), (uint64_t)klass << 2 | kind),
                      builder->states.count);
    return state < builder->states.count ? (uint32_t)state : add_state(builder, holding, kind);
}

// The holding above, or `parent` itself, that this step repeats; 0 if it leads somewhere new.
static uint32_t find_fold(const Builder *builder, uint32_t parent, const Holding *next, bool is_array,
                          unsigned *depth) {
    const Holding *holdings = builder->holdings.items;
    bool is_same_class = strcmp(holdings[parent].class_name, next->class_name) == 0;
    if (is_same_class && next->link.kind == LINK_FIELD && !is_array) return parent;
    bool is_platform = heap_origin(builder->query->heap, next->class_name) == ORIGIN_PLATFORM &&
                       (next->link.kind != LINK_FIELD ||
                        heap_origin(builder->query->heap, next->link.name) == ORIGIN_PLATFORM);
    unsigned rounds = 0;
    uint32_t nearest = 0;
    bool is_past_var = false;
    for (uint32_t at = parent; at; at = holdings[at].parent, ++*depth) {
        const Holding *above = &holdings[at];
        // A Var's value may be of the same classes as the namespace's own table, and is no repeat of it.
        is_past_var |= above->link.kind == LINK_STATIC && name_is_var(above->link.name);
        if (is_past_var || above->link.kind != next->link.kind ||
            strcmp(above->class_name, next->class_name) != 0 ||
            strcmp(above->link.name, next->link.name) != 0)
            continue;
        if (rounds++ == 0) nearest = at;
    }
    return rounds >= (is_platform ? PLATFORM_ROUNDS : 1) ? nearest : 0;
}

static uint32_t make_state(Builder *builder, uint32_t from, ObjectIndex holder, Slot slot,
                           ObjectIndex object) {
    const Heap *heap = builder->query->heap;
    State source = builder->states.items[from];
    ClassIndex kind = builder->kinds[heap_class_index(heap, object)];
    Holding next = {.parent = source.holding,
                    .example = object,
                    .class_name = heap_stable_name(heap, heap->classes.items[kind].name, builder->arena)};
    if (from == TOP) {
        next.link = link_of_root(heap, object, builder->arena);
        return add_holding(builder, next);
    }
    Role role = collection_role(heap, holder, source.kind == STATE_INSIDE, slot, object);
    if (role_leads_inside(role)) return share_state(builder, source.holding, STATE_INSIDE, kind);
    next.link = link_of_edge(builder->query, holder, slot, object, role,
                             builder->holdings.items[source.holding].example, builder->arena);
    if (heap_is_class(heap, object))
        next.class_name =
            arena_format(builder->arena, "class %s",
                         heap_stable_name(heap, heap->classes.items[object].name, builder->arena));
    unsigned depth = 0;
    uint32_t fold = find_fold(builder, source.holding, &next, heap->classes.items[kind].element_type, &depth);
    if (fold) return share_state(builder, fold, STATE_FOLDED, kind);
    // Several states of one holding, such as a list's nodes and a tree's, lead to the same child.
    uint64_t key = map_mix(map_mix(map_mix(source.holding, 0), map_text_key(next.link.name) + next.link.kind),
                           map_text_key(next.class_name));
    uint64_t known = map_get(&builder->shared_states, key);
    if (known != MAP_MISSING) return (uint32_t)known;
    return depth >= MOST_DEPTH
               ? source.other
               : (uint32_t)map_put_first(&builder->shared_states, key, add_holding(builder, next));
}

// What tells this object apart from others of its class in the same slot.
static uint64_t rare_detail(Builder *builder, uint32_t from, ObjectIndex object, Label label) {
    uint64_t detail = heap_is_class(builder->query->heap, object) ? builder->kinds[object] + (uint64_t)1 : 0;
    if (from == TOP) return map_mix(detail, threads_find(builder->query->heap, object) != NO_THREAD);
    if (label == SLOT_LOCAL) return map_mix(detail, map_get(&builder->local_keys, object));
    return map_mix(detail, heap_holder_slot(builder->query->heap, object));
}

static inline uint32_t step(Builder *builder, uint32_t from, ObjectIndex holder, Label label,
                            ClassIndex klass, ObjectIndex object) {
    uint64_t key = (uint64_t)from << 40 | (uint64_t)label << 32 | builder->kinds[klass];
    if (label == SLOT_LOCAL || label == LABEL_FAR || heap_is_class(builder->query->heap, object))
        key = map_mix(map_mix(key, 0), rare_detail(builder, from, object, label));
    // Each Var gives its value a name of its own.
    if (builder->has_vars && heap_is(builder->query->heap, holder, CLASSES_VAR))
        key = map_mix(map_mix(key, 0), holder);
    // So does each ClassValue.
    if (builder->query->heap->summary.unlisted_bytes[UNLISTED_CLASS_VALUE] && from != TOP)
        key = map_mix(map_mix(key, 0), link_class_value(builder->query->heap, holder));
    uint64_t known = map_get(&builder->transitions, key);
    if (known != MAP_MISSING) return (uint32_t)known;
    State source = builder->states.items[from];
    if (!builder->is_sampling || source.kind == STATE_OTHER || builder->states.count >= MOST_STATES)
        return source.other;
    Slot slot = from == TOP ? SLOT_LOCAL : heap_holder_slot(builder->query->heap, object);
    return (uint32_t)map_put_first(&builder->transitions, key,
                                   make_state(builder, from, holder, slot, object));
}

static uint32_t find_state(Builder *builder, ObjectIndex object, Trail *path) {
    const Heap *heap = builder->query->heap;
    uint32_t state = climb_to_known(heap, COLUMN_HOLDER, builder->state_of, &object, path);
    if (state == UNKNOWN)
        state = heap_reachability(heap, path->items[path->count - 1]) == REACH_NONE ? UNREACHABLE : TOP;
    while (path->count > 0) {
        ObjectIndex holder = object;
        object = path->items[--path->count];
        if (state != UNREACHABLE)
            state = step(builder, state, holder, (Label)heap_get(heap, COLUMN_HOLDER_LABEL, object),
                         heap_class_index(heap, object), object);
        atomic_store_explicit(&builder->state_of[object], state, memory_order_relaxed);
    }
    return state;
}

static void sample_by_bytes(Builder *builder, Trail *path) {
    const Heap *heap = builder->query->heap;
    Totals chosen = {0};
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        if (builder->is_chosen && !builder->is_chosen[i]) continue;
        chosen.instances += heap->classes.items[i].totals.instances;
        chosen.shallow += heap->classes.items[i].totals.shallow;
    }
    // Uneven strides keep the sample from falling in step with a pattern of allocation.
    uint64_t stride = chosen.instances <= SAMPLES ? 1 : 2 * chosen.shallow / SAMPLES + 1, random = 1;
    int64_t left = 0;
    uint64_t sizes[CHUNK_VALUES], classes[CHUNK_VALUES];
    for (uint64_t chunk = 0;
         chunk < heap->columns[COLUMN_SHALLOW].chunk_count && !query_is_cancelled(builder->query); chunk++) {
        size_t count = column_read(&heap->columns[COLUMN_SHALLOW], chunk, sizes);
        if (builder->is_chosen) column_read(&heap->columns[COLUMN_CLASS], chunk, classes);
        for (size_t i = 0; i < count; i++) {
            if (builder->is_chosen && !(classes[i] < heap->classes.count && builder->is_chosen[classes[i]]))
                continue;
            if ((left -= (int64_t)(sizes[i] & INT64_MAX)) > 0) continue;
            ObjectIndex object = (ObjectIndex)(chunk * CHUNK_VALUES + i);
            find_state(builder, object, path);
            // It stands for the stride before it, and for what of itself lies past that.
            ARRAY_PUSH(&builder->samples, (ByteSample){object, stride / 2 + (uint64_t)-left});
            left = (int64_t)((random = map_mix(random, 1)) % stride);
        }
    }
}

// Loads what the climbs from these objects will read. Climbing side by side, they wait for memory only once a
// step.
static void scout_chains(const Builder *builder, ObjectIndex *objects, size_t count) {
    const Heap *heap = builder->query->heap;
    const _Atomic uint32_t *state_of = builder->state_of;
    for (unsigned steps = 0; steps < SCOUTED_STEPS && count > 0; steps++) {
        size_t unknown = 0;
        for (size_t i = 0; i < count; i++) __builtin_prefetch(&state_of[objects[i]]);
        for (size_t i = 0; i < count; i++) {
            objects[unknown] = objects[i];
            unknown += atomic_load_explicit(&state_of[objects[i]], memory_order_relaxed) == UNKNOWN;
        }
        count = unknown;
        for (size_t i = 0; i < count; i++) {
            column_prefetch(&heap->columns[COLUMN_HOLDER], objects[i]);
            column_prefetch(&heap->columns[COLUMN_HOLDER_LABEL], objects[i]);
            column_prefetch(&heap->columns[COLUMN_CLASS], objects[i]);
        }
        for (size_t i = 0; i < count; i++) objects[i] = heap_get_object(heap, COLUMN_HOLDER, objects[i]);
    }
}

// The places in the chunk of the objects that count.
static size_t choose_rows(const Builder *builder, const uint64_t *classes, size_t count, uint32_t *rows) {
    const bool *is_chosen = builder->is_chosen;
    uint64_t class_count = builder->query->heap->classes.count;
    size_t chosen = 0;
    for (size_t i = 0; i < count; i++) {
        rows[chosen] = (uint32_t)i;
        chosen += classes[i] < class_count && (!is_chosen || is_chosen[classes[i]]);
    }
    return chosen;
}

static void tally_chunk(Builder *builder, uint64_t chunk, unsigned worker) {
    const Heap *heap = builder->query->heap;
    Tally *tallies = builder->tallies[worker];
    uint64_t classes[CHUNK_VALUES], holders[CHUNK_VALUES], labels[CHUNK_VALUES], sizes[CHUNK_VALUES],
        retained[CHUNK_VALUES];
    uint32_t rows[CHUNK_VALUES];
    size_t count =
        choose_rows(builder, classes, column_read(&heap->columns[COLUMN_CLASS], chunk, classes), rows);
    if (count == 0) return;
    column_read(&heap->columns[COLUMN_HOLDER], chunk, holders);
    column_read(&heap->columns[COLUMN_HOLDER_LABEL], chunk, labels);
    column_read(&heap->columns[COLUMN_SHALLOW], chunk, sizes);
    // Only the whole heap's tree needs the best examples.
    column_read(&heap->columns[COLUMN_RETAINED], builder->is_chosen ? UINT64_MAX : chunk, retained);

    ObjectIndex first = (ObjectIndex)(chunk * CHUNK_VALUES), last = heap->object_count - 1, far[CHUNK_VALUES];
    size_t far_count = 0;
    bool has_gaps = builder->is_chosen;
    for (size_t i = 0; i < count; i++) {
        ObjectIndex holder = far[far_count] = (ObjectIndex)MIN(holders[rows[i]], last);
        far_count += has_gaps | (holder - first >= CHUNK_VALUES);
    }
    scout_chains(builder, far, far_count);

    _Atomic uint32_t *state_of = builder->state_of;
    for (const uint32_t *row = rows; row < rows + count; row++) {
        ObjectIndex object = first + *row, holder = (ObjectIndex)MIN(holders[*row], last);
        uint32_t state =
            holder == object ? UNKNOWN : atomic_load_explicit(&state_of[holder], memory_order_relaxed);
        if (state > UNREACHABLE) {
            state = step(builder, state, holder, (Label)labels[*row], (ClassIndex)classes[*row], object);
            atomic_store_explicit(&state_of[object], state, memory_order_relaxed);
        } else {
            state = find_state(builder, object, &builder->paths[worker]);
        }
        Tally *tally = &tallies[state];
        tally->objects++;
        tally->bytes += sizes[*row];
        if (retained[*row] <= tally->largest) continue;
        tally->largest = retained[*row];
        tally->example = object;
    }
}

static void tally_chunks(void *context, size_t task, unsigned worker) {
    Builder *builder = context;
    if (query_is_cancelled(builder->query)) return;
    for (uint64_t chunk = task * CHUNKS_PER_TASK; chunk < (task + 1) * CHUNKS_PER_TASK; chunk++)
        tally_chunk(builder, chunk, worker);
    query_advance(builder->query, (uint64_t)CHUNKS_PER_TASK * CHUNK_VALUES);
}

static void add_tallies(Tally *sums, const Tally *tallies, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Tally *sum = &sums[i], tally = tallies[i];
        sum->objects += tally.objects;
        sum->bytes += tally.bytes;
        if (tally.largest < sum->largest || (tally.largest == sum->largest && tally.example > sum->example))
            continue;
        sum->largest = tally.largest;
        sum->example = tally.example;
    }
}

static void credit_holdings(Builder *builder, const Tally *tallies) {
    for (size_t i = TOP; i < builder->states.count; i++) {
        State state = builder->states.items[i];
        Holding *holding = &builder->holdings.items[state.holding];
        const Tally *tally = &tallies[i];
        holding->own[MEASURE_BYTES] += tally->bytes;
        // Chosen classes may be the insides themselves, which must then be counted somewhere.
        if (state.kind == STATE_OTHER || (state.kind == STATE_INSIDE && builder->is_chosen))
            holding->others += tally->objects;
        if (state.kind == STATE_MEMBER || state.kind == STATE_FOLDED) holding->objects += tally->objects;
        if (state.kind == STATE_FOLDED) holding->folded += tally->objects;
        if (state.kind == STATE_MEMBER && tally->largest > 0) holding->example = tally->example;
        holding->largest = MAX(holding->largest, tally->largest);
    }
}

static Builder start_building(Query *query, const bool *is_chosen, Arena *arena) {
    const Heap *heap = query->heap;
    Builder builder = {.query = query,
                       .is_chosen = is_chosen,
                       .arena = arena,
                       .kinds = memory_new(heap->classes.count, sizeof(ClassIndex)),
                       .state_of = pages_new(heap->object_count, sizeof(uint32_t)),
                       .paths = memory_new(heap->threads, sizeof(Trail)),
                       .has_vars = binding_declarer(&heap->binding, FIELD_VAR_VALUE) != NO_CLASS,
                       .is_sampling = true};
    Arena scratch = {0};
    Map by_name = {0};
    for (ClassIndex i = 0; i < heap->classes.count; i++)
        builder.kinds[i] = (ClassIndex)map_put_first(
            &by_name, map_text_key(heap_stable_name(heap, heap->classes.items[i].name, &scratch)), i);
    const Stacks *stacks = threads_stacks(heap);
    for (const Local *local = stacks->locals.items; local < stacks->locals.items + stacks->locals.count;
         local++) {
        ObjectIndex thread = stacks->threads.items[local->thread].object;
        if (heap_above(heap, COLUMN_HOLDER, local->object) != thread) continue;
        Link link = link_of_edge(query, thread, SLOT_LOCAL, local->object, ROLE_PLAIN, thread, &scratch);
        map_put(&builder.local_keys, local->object, map_text_key(link.name) >> 1);
    }
    map_destroy(&by_name);
    arena_destroy(&scratch);
    while (builder.states.count < TOP) ARRAY_PUSH(&builder.states, (State){0});
    add_holding(&builder, (Holding){.link.name = "", .class_name = ""});
    return builder;
}

static Holdings finish_building(Builder *builder, HoldingMap *map) {
    const Heap *heap = builder->query->heap;
    sample_by_bytes(builder, builder->paths);
    builder->is_sampling = false;
    builder->tallies = memory_new(heap->threads, sizeof *builder->tallies);
    for (unsigned i = 0; i < heap->threads; i++)
        builder->tallies[i] = memory_new(builder->states.count, sizeof(Tally));
    workers_run(heap->threads, heap->columns[COLUMN_CLASS].chunk_count / CHUNKS_PER_TASK + 1, tally_chunks,
                builder);
    for (unsigned i = 1; i < heap->threads; i++)
        add_tallies(builder->tallies[0], builder->tallies[i], builder->states.count);
    credit_holdings(builder, builder->tallies[0]);
    *map = (HoldingMap){(uint32_t *)builder->state_of, memory_new(builder->states.count, sizeof(uint32_t)),
                        builder->samples.items, builder->samples.count};
    for (size_t i = 0; i < builder->states.count; i++) map->holding_of[i] = builder->states.items[i].holding;
    for (unsigned i = 0; i < heap->threads; i++) {
        free(builder->tallies[i]);
        pages_free(builder->paths[i].items);
    }
    Holdings holdings = {
        arena_copy(builder->arena, builder->holdings.items, builder->holdings.count, sizeof(Holding)),
        (uint32_t)builder->holdings.count};
    holdings_finish(&holdings);
    void *arrays[] = {builder->tallies,      builder->paths,          builder->kinds,
                      builder->states.items, builder->holdings.items, builder->member_states.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
    map_destroy(&builder->local_keys);
    map_destroy(&builder->transitions);
    map_destroy(&builder->shared_states);
    return holdings;
}

void holding_map_destroy(HoldingMap *map) {
    pages_free(map->state_of);
    free(map->holding_of);
    free(map->samples);
}

Holdings holdings_build(Query *query, const Charge *charges, size_t charge_count, HoldingMap *map,
                        Arena *arena) {
    const Heap *heap = query->heap;
    query_begin_step(query, "Finding owners", heap->object_count);
    Builder builder = start_building(query, NULL, arena);
    // The application's statics are what budgets name, so they have holdings however little they hold.
    for (ClassIndex i = 0; i < heap->classes.count && builder.states.count < MOST_STATES / 4; i++) {
        Edges edges = heap_origin(heap, heap->classes.items[i].name) == ORIGIN_APPLICATION
                          ? heap_edges(heap, i)
                          : (Edges){0};
        for (uint64_t edge = edges.first; edge < edges.end; edge++)
            if (heap_slot(heap, edge) >= SLOT_FIRST)
                find_state(&builder, heap_target(heap, edge), builder.paths);
    }
    for (const Charge *charge = charges; charge < charges + charge_count; charge++) {
        uint32_t state = find_state(&builder, charge->object, builder.paths);
        if (state != UNREACHABLE)
            builder.holdings.items[builder.states.items[state].holding].own[charge->measure] +=
                charge->amount;
    }
    return finish_building(&builder, map);
}

Holdings holdings_of_classes(Query *query, const bool *is_chosen, Arena *arena) {
    query_begin_step(query, "Finding owners", query->heap->object_count);
    Builder builder = start_building(query, is_chosen, arena);
    HoldingMap map;
    Holdings holdings = finish_building(&builder, &map);
    holding_map_destroy(&map);
    return holdings;
}
