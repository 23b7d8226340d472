#include "analyzer/sql/lookup.h"

#include "base/bits.h"
#include "base/long_array.h"
#include "base/pages.h"

#include <string.h>

enum {
    MOST_SCANS = 3,
    // A size keeps this many leading bits in its key, like a floating-point number.
    SIZE_BITS = 14,
    EXACT_SIZES = 1 << SIZE_BITS,
    SIZE_KEYS = (64 - SIZE_BITS + 2) << (SIZE_BITS - 1),
};

typedef LONG_ARRAY(uint32_t) NumberList;

typedef struct {
    NumberList scans[MOST_SCANS];
    unsigned scan_count;
    Inverse inverse;
    uint64_t *sorted_keys; // a bit for each key of several sizes whose rows have been sorted
    uint32_t *keys;
    uint32_t *then_by[COLUMN_COUNT];
} Lookup;

struct Lookups {
    Query *query;
    Vias *vias;
    Lookup of[COLUMN_COUNT];
};

Lookups *lookups_create(Query *query, Vias *vias) {
    Lookups *lookups = memory_new(1, sizeof *lookups);
    lookups->query = query;
    lookups->vias = vias;
    return lookups;
}

void lookups_destroy(Lookups *lookups) {
    for (Lookup *lookup = lookups->of; lookup < lookups->of + COLUMN_COUNT; lookup++) {
        for (unsigned i = 0; i < lookup->scan_count; i++) pages_free(lookup->scans[i].items);
        inverse_destroy(&lookup->inverse);
        pages_free(lookup->keys);
        free(lookup->sorted_keys);
        for (ColumnId next = 0; next < COLUMN_COUNT; next++) pages_free(lookup->then_by[next]);
    }
    free(lookups);
}

static bool holds_sizes(ColumnId column) {
    return column == COLUMN_SHALLOW || column == COLUMN_RETAINED;
}

static bool holds_names(ColumnId column) {
    return column == COLUMN_CLASS || column == COLUMN_REACHABILITY || column == COLUMN_SLOT;
}

static uint32_t size_key(uint64_t size) {
    if (size < EXACT_SIZES) return (uint32_t)size;
    unsigned dropped = 64 - SIZE_BITS - (unsigned)__builtin_clzll(size);
    return (dropped << (SIZE_BITS - 1)) + (uint32_t)(size >> dropped);
}

static uint64_t key_count(const Lookups *lookups, ColumnId column) {
    const Heap *heap = lookups->query->heap;
    if (column == COLUMN_SLOT) return vias_count(lookups->vias);
    if (holds_sizes(column)) return SIZE_KEYS;
    if (holds_names(column)) return column == COLUMN_CLASS ? heap->classes.count : REACH_COUNT;
    return (uint64_t)heap->object_count + (column == COLUMN_DOMINATOR);
}

static size_t read_keys(const void *context, ColumnId column, uint64_t chunk, uint64_t keys[CHUNK_VALUES]) {
    const Lookups *lookups = context;
    if (column == COLUMN_SLOT) return vias_read(lookups->vias, chunk, keys);
    const Heap *heap = lookups->query->heap;
    if (column == COLUMN_DOMINATOR) return inverse_read_objects(heap, column, chunk, keys);
    size_t count = column_read(&heap->columns[column], chunk, keys);
    uint64_t limit = key_count(lookups, column);
    if (holds_sizes(column))
        for (size_t i = 0; i < count; i++) keys[i] = size_key(keys[i]);
    else if (heap->columns[column].entries[chunk].highest >= limit)
        for (size_t i = 0; i < count; i++) keys[i] = keys[i] < limit ? keys[i] : 0;
    return count;
}

static NumberList scan(const Lookups *lookups, ColumnId column, uint32_t key) {
    const Heap *heap = lookups->query->heap;
    NumberList found = {0};
    uint64_t keys[CHUNK_VALUES];
    bool is_a_value = column != COLUMN_SLOT && (column != COLUMN_DOMINATOR || key != heap->object_count);
    for (uint64_t chunk = 0; chunk < heap->columns[column].chunk_count && !query_is_cancelled(lookups->query);
         chunk++) {
        if (is_a_value && !column_may_hold(&heap->columns[column], chunk, key, key)) continue;
        size_t count = read_keys(lookups, column, chunk, keys);
        for (size_t i = 0; i < count; i++)
            if (keys[i] == key) LONG_ARRAY_PUSH(&found, (uint32_t)(chunk * CHUNK_VALUES + i));
    }
    return found;
}

static void invert(Lookups *lookups, ColumnId column) {
    Lookup *lookup = &lookups->of[column];
    uint64_t limit = key_count(lookups, column);
    lookup->inverse = inverse_build(lookups->query, column, limit, read_keys, lookups);
    if (holds_sizes(column)) lookup->sorted_keys = memory_new(bits_words(limit), sizeof(uint64_t));
}

static int compare_values(const void *left_item, const void *right_item, void *column) {
    const uint32_t *left = left_item, *right = right_item;
    int64_t left_value = (int64_t)column_get(column, *left),
            right_value = (int64_t)column_get(column, *right);
    return left_value != right_value ? COMPARE(left_value, right_value) : COMPARE(*left, *right);
}

// Inverting a column costs about as much as ten scans, or as two where the keys must be worked out.
static unsigned most_scans(ColumnId column) {
    return holds_sizes(column) ? 0 : column == COLUMN_SLOT ? 1 : MOST_SCANS;
}

Numbers lookup_rows(Lookups *lookups, ColumnId column, uint32_t key) {
    const Heap *heap = lookups->query->heap;
    Lookup *lookup = &lookups->of[column];
    const Inverse *kept = inverse_kept(heap, column);
    if (kept) return inverse_rows(kept, key);
    if (!lookup->inverse.rows && lookup->scan_count < most_scans(column)) {
        NumberList found = scan(lookups, column, key);
        lookup->scans[lookup->scan_count++] = found;
        return (Numbers){found.items, found.count};
    }
    if (!lookup->inverse.rows) invert(lookups, column);
    Numbers rows = inverse_rows(&lookup->inverse, key);
    if (lookup->sorted_keys && key >= EXACT_SIZES && !bits_has(lookup->sorted_keys, key)) {
        qsort_r((uint32_t *)rows.items, rows.count, sizeof *rows.items, compare_values,
                (void *)&heap->columns[column]);
        bits_add(lookup->sorted_keys, key);
    }
    return rows;
}

static const char *key_name(const Heap *heap, ColumnId column, uint32_t key) {
    return column == COLUMN_CLASS ? heap->classes.items[key].name : REACHABILITY_NAMES[key];
}

typedef struct {
    const Heap *heap;
    ColumnId column;
} Naming;

static int compare_names(const void *left, const void *right, void *context) {
    const Naming *naming = context;
    return strcmp(key_name(naming->heap, naming->column, *(const uint32_t *)left),
                  key_name(naming->heap, naming->column, *(const uint32_t *)right));
}

static int64_t signed_address(const Heap *heap, ObjectIndex object) {
    return (int64_t)heap_get(heap, COLUMN_ADDRESS, object);
}

// Merges the classes into the other objects, which the index has in order. SQL's integers have a sign, so an
// address with the top bit set comes first.
static void order_by_address(const Heap *heap, uint32_t *out) {
    uint64_t class_count = heap->summary.first_dumped_object, count = heap->object_count - class_count;
    uint32_t *classes = memory_new(class_count, sizeof *classes);
    for (uint32_t i = 0; i < class_count; i++) classes[i] = i;
    qsort_r(classes, class_count, sizeof *classes, compare_values, (void *)&heap->columns[COLUMN_ADDRESS]);
    uint64_t rank = count, next_class = 0;
    while (rank > 0 && signed_address(heap, heap_object_of_rank(heap, rank - 1)) < 0) rank--;
    for (uint64_t i = 0; i < count; i++, rank++) {
        if (rank == count) rank = 0;
        ObjectIndex object = MIN(heap_object_of_rank(heap, rank), heap->object_count - 1);
        while (next_class < class_count &&
               signed_address(heap, classes[next_class]) < signed_address(heap, object))
            *out++ = classes[next_class++];
        *out++ = object;
    }
    while (next_class < class_count) *out++ = classes[next_class++];
    free(classes);
}

Numbers lookup_keys(Lookups *lookups, ColumnId column) {
    const Heap *heap = lookups->query->heap;
    // The columns of objects share the dominator's keys, of which the first stands for NULL.
    ColumnId owner = holds_sizes(column) || holds_names(column) ? column : COLUMN_DOMINATOR;
    uint32_t **keys = &lookups->of[owner].keys;
    uint64_t count = key_count(lookups, owner);
    if (!*keys) {
        *keys = pages_new(count, sizeof **keys);
        if (owner == COLUMN_DOMINATOR) {
            **keys = heap->object_count;
            order_by_address(heap, *keys + 1);
        } else if (owner == COLUMN_SLOT) {
            vias_order(lookups->vias, *keys);
        } else {
            for (uint32_t key = 0; key < count; key++) (*keys)[key] = key;
            if (holds_names(column))
                qsort_r(*keys, count, sizeof **keys, compare_names, &(Naming){heap, column});
        }
    }
    return (Numbers){*keys + (owner != column), count - (owner != column)};
}

// The keys that compare as equal to the name, or if there is none to the range of addresses.
typedef struct {
    const char *name;
    int64_t lowest, highest;
} Wanted;

static int compare_to_wanted(const Heap *heap, ColumnId column, uint32_t key, Wanted wanted) {
    if (wanted.name) return strcmp(key_name(heap, column, key), wanted.name);
    int64_t address = signed_address(heap, key);
    return address < wanted.lowest ? -1 : address > wanted.highest;
}

static Numbers find_keys(const Heap *heap, ColumnId column, Numbers keys, Wanted wanted) {
    uint64_t ends[2];
    for (int side = 0; side < 2; side++) {
        uint64_t low = 0, high = keys.count;
        while (low < high) {
            uint64_t middle = (low + high) / 2;
            if (compare_to_wanted(heap, column, keys.items[middle], wanted) < side)
                low = middle + 1;
            else
                high = middle;
        }
        ends[side] = low;
    }
    return (Numbers){keys.items + ends[0], MAX(ends[1], ends[0]) - ends[0]};
}

Numbers lookup_keys_between(Lookups *lookups, ColumnId column, int64_t lowest, int64_t highest) {
    if (!holds_sizes(column))
        return find_keys(lookups->query->heap, column, lookup_keys(lookups, COLUMN_ADDRESS),
                         (Wanted){NULL, lowest, highest});
    lowest = MAX(lowest, 0);
    if (lowest > highest) return (Numbers){0};
    uint32_t first = size_key((uint64_t)lowest);
    return (Numbers){lookup_keys(lookups, column).items + first, size_key((uint64_t)highest) - first + 1};
}

Numbers lookup_keys_named(Lookups *lookups, ColumnId column, const char *name) {
    return find_keys(lookups->query->heap, column, lookup_keys(lookups, column), (Wanted){.name = name});
}

static uint32_t name_key(const Heap *heap, ColumnId named, ObjectIndex object) {
    return named == COLUMN_CLASS ? heap_class_index(heap, object) : heap_reachability(heap, object);
}

// Distributes the objects, in the order of the second column, into a bucket for each name.
static void order_by_two(Lookups *lookups, ColumnId named, ColumnId next, uint32_t *out) {
    const Heap *heap = lookups->query->heap;
    Numbers names = lookup_keys(lookups, named), keys = lookup_keys(lookups, next);
    uint32_t *buckets = memory_new(names.count, sizeof *buckets),
             *places = memory_new(names.count + 1, sizeof *places);
    for (uint32_t i = 1, bucket = 0; i < names.count; i++)
        buckets[names.items[i]] = bucket +=
            compare_names(&names.items[i - 1], &names.items[i], &(Naming){heap, named}) != 0;
    for (ObjectIndex object = 0; object < heap->object_count; object++)
        places[buckets[name_key(heap, named, object)] + 1]++;
    for (uint32_t bucket = 1; bucket < names.count; bucket++) places[bucket] += places[bucket - 1];
    for (const uint32_t *key = keys.items; key < keys.items + keys.count; key++) {
        Numbers rows = next == COLUMN_ADDRESS ? (Numbers){key, 1} : lookup_rows(lookups, next, *key);
        for (uint64_t i = 0; i < rows.count; i++) {
            uint32_t *place = &places[buckets[name_key(heap, named, rows.items[i])]];
            if (*place < heap->object_count) out[(*place)++] = rows.items[i];
        }
    }
    free(buckets);
    free(places);
}

Numbers lookup_objects_by_two(Lookups *lookups, ColumnId named, ColumnId next) {
    uint32_t **objects = &lookups->of[named].then_by[next];
    if (!*objects)
        order_by_two(lookups, named, next,
                     *objects = pages_new(lookups->query->heap->object_count, sizeof **objects));
    return (Numbers){*objects, lookups->query->heap->object_count};
}
