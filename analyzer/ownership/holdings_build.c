// Builds the holdings tree as the automaton of a descent (heap/descent.h).
#include "analyzer/ownership/holdings.h"

#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"
#include "base/pages.h"

#include <string.h>

enum {
    MOST_STATES = 200000,
    MOST_DEPTH = 200,
    PLATFORM_ROUNDS = 3, // a map of maps is no recursion, but a map of maps of maps of maps is
};

// Each holding's state for its others follows that of its members.
typedef enum { STATE_MEMBER, STATE_FOLDED, STATE_INSIDE, STATE_OTHER } StateKind;

typedef struct {
    uint32_t holding, other;
    StateKind kind;
} State;

typedef struct {
    Query *query;
    Descent descent;
    Arena *arena;
    ClassIndex *kinds; // for each class, the first with the same stable name
    Map local_keys;    // object -> a key for the method that holds it as a local
    ARRAY(State) states;
    ARRAY(Holding) holdings;
    ARRAY(uint32_t) member_states; // by holding
    Map transitions, shared_states;
    bool is_sampling, has_vars;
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
    if (from == STATE_TOP) {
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
    if (from == STATE_TOP) return map_mix(detail, threads_find(builder->query->heap, object) != NO_THREAD);
    if (label == SLOT_LOCAL) return map_mix(detail, map_get(&builder->local_keys, object));
    return map_mix(detail, heap_holder_slot(builder->query->heap, object));
}

// The field that names an entry's ThreadLocal. All instances in one field are alike, however many they are.
static uint64_t thread_local_detail(const Builder *builder, ObjectIndex entry) {
    const Heap *heap = builder->query->heap;
    ObjectIndex key = heap_reference(heap, entry, FIELD_REFERENT);
    ObjectIndex holder = key == NO_OBJECT ? NO_OBJECT : heap_above(heap, COLUMN_HOLDER, key);
    if (holder == NO_OBJECT || heap_class(heap, holder)->element_type) return 0;
    ClassIndex klass = heap_is_class(heap, holder) ? holder : heap_class_index(heap, holder);
    return map_mix(builder->kinds[klass] + (uint64_t)1, heap_holder_slot(heap, key));
}

static Transition step(void *context, uint32_t from, ObjectIndex holder, Label label, ClassIndex klass,
                       ObjectIndex object) {
    Builder *builder = context;
    const Heap *heap = builder->query->heap;
    State source = builder->states.items[from];
    if (source.kind == STATE_OTHER) return (Transition){from, true};
    uint64_t typical = (uint64_t)from << 40 | (uint64_t)label << 32 | builder->kinds[klass], key = typical;
    if (label == SLOT_LOCAL || label == LABEL_FAR || heap_is_class(heap, object))
        key = map_mix(map_mix(key, 0), rare_detail(builder, from, object, label));
    // Each Var gives its value a name of its own, and so does each ClassValue.
    if (builder->has_vars && heap_is(heap, holder, CLASSES_VAR)) key = map_mix(map_mix(key, 0), holder);
    if (heap->summary.unlisted_bytes[UNLISTED_CLASS_VALUE] &&
        heap_field(heap, holder, FIELD_CLASS_VALUE_CONTENTS))
        key = map_mix(map_mix(key, 0), link_class_value(heap, holder));
    if (from != STATE_TOP && heap_is(heap, holder, CLASSES_THREAD_LOCAL_ENTRY))
        key = map_mix(map_mix(key, 0), thread_local_detail(builder, holder));
    if (builder->is_sampling && builder->states.count < MOST_STATES && !map_has(&builder->transitions, key)) {
        Slot slot = from == STATE_TOP ? SLOT_LOCAL : heap_holder_slot(heap, object);
        map_put(&builder->transitions, key, make_state(builder, from, holder, slot, object));
    }
    uint64_t known = map_get(&builder->transitions, key);
    return (Transition){known == MAP_MISSING ? source.other : (uint32_t)known, key == typical};
}

static void credit_holdings(Builder *builder, const StateTally *tallies) {
    for (size_t i = STATE_TOP; i < builder->states.count; i++) {
        State state = builder->states.items[i];
        Holding *holding = &builder->holdings.items[state.holding];
        const StateTally *tally = &tallies[i];
        holding->own[MEASURE_BYTES] += tally->shallow;
        // Chosen classes may be the insides themselves, which must then be counted somewhere.
        if (state.kind == STATE_OTHER || (state.kind == STATE_INSIDE && builder->descent.is_chosen))
            holding->others += tally->objects;
        if (state.kind == STATE_MEMBER || state.kind == STATE_FOLDED) holding->objects += tally->objects;
        if (state.kind == STATE_FOLDED) holding->folded += tally->objects;
        if (state.kind == STATE_MEMBER && tally->largest > 0) holding->example = tally->example;
        holding->largest = MAX(holding->largest, tally->largest);
    }
}

static void start_building(Builder *builder, Query *query, const bool *is_chosen, Arena *arena) {
    const Heap *heap = query->heap;
    query_begin_step(query, "Finding owners", heap->object_count);
    *builder = (Builder){.query = query,
                         .descent = {query, COLUMN_HOLDER, is_chosen, step, .context = builder},
                         .arena = arena,
                         .kinds = memory_new(heap->classes.count, sizeof(ClassIndex)),
                         .has_vars = binding_declarer(&heap->binding, FIELD_VAR_VALUE) != NO_CLASS,
                         .is_sampling = true};
    descent_begin(&builder->descent);
    Arena scratch = {0};
    Map by_name = {0};
    for (ClassIndex i = 0; i < heap->classes.count; i++)
        builder->kinds[i] = (ClassIndex)map_put_first(
            &by_name, map_text_key(heap_stable_name(heap, heap->classes.items[i].name, &scratch)), i);
    const Stacks *stacks = threads_stacks(heap);
    for (const Local *local = stacks->locals.items; local < stacks->locals.items + stacks->locals.count;
         local++) {
        ObjectIndex thread = stacks->threads.items[local->thread].object;
        if (heap_above(heap, COLUMN_HOLDER, local->object) != thread) continue;
        Link link = link_of_edge(query, thread, SLOT_LOCAL, local->object, ROLE_PLAIN, thread, &scratch);
        map_put(&builder->local_keys, local->object, map_text_key(link.name) >> 1);
    }
    map_destroy(&by_name);
    arena_destroy(&scratch);
    while (builder->states.count < STATE_TOP) ARRAY_PUSH(&builder->states, (State){0});
    add_holding(builder, (Holding){.link.name = "", .class_name = ""});
}

static Holdings finish_building(Builder *builder, HoldingMap *map) {
    ByteSamples samples = descent_sample(&builder->descent);
    builder->is_sampling = false;
    StateTally *tallies = descent_count(&builder->descent, builder->states.count);
    credit_holdings(builder, tallies);
    *map = (HoldingMap){(uint32_t *)builder->descent.state_of,
                        memory_new(builder->states.count, sizeof(uint32_t)), samples.items, samples.count};
    for (size_t i = 0; i < builder->states.count; i++) map->holding_of[i] = builder->states.items[i].holding;
    Holdings holdings = {
        arena_copy(builder->arena, builder->holdings.items, builder->holdings.count, sizeof(Holding)),
        (uint32_t)builder->holdings.count};
    holdings_finish(&holdings);
    void *arrays[] = {tallies, builder->kinds, builder->states.items, builder->holdings.items,
                      builder->member_states.items};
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
    Builder builder;
    start_building(&builder, query, NULL, arena);
    // The application's statics are what budgets name, so they have holdings however little they hold.
    for (ClassIndex i = 0; i < heap->classes.count && builder.states.count < MOST_STATES / 4; i++) {
        Edges edges = heap_origin(heap, heap->classes.items[i].name) == ORIGIN_APPLICATION
                          ? heap_edges(heap, i)
                          : (Edges){0};
        for (uint64_t edge = edges.first; edge < edges.end; edge++)
            if (heap_slot(heap, edge) >= SLOT_FIRST)
                descent_follow(&builder.descent, heap_target(heap, edge));
    }
    for (const Charge *charge = charges; charge < charges + charge_count; charge++) {
        uint32_t state = descent_follow(&builder.descent, charge->object);
        if (state != STATE_UNREACHABLE)
            builder.holdings.items[builder.states.items[state].holding].own[charge->measure] +=
                charge->amount;
    }
    return finish_building(&builder, map);
}

Holdings holdings_of_classes(Query *query, const bool *is_chosen, Arena *arena) {
    Builder builder;
    start_building(&builder, query, is_chosen, arena);
    HoldingMap map;
    Holdings holdings = finish_building(&builder, &map);
    holding_map_destroy(&map);
    return holdings;
}
