#include "analyzer/graph/layout_inference.h"

#include "analyzer/graph/instance_size.h"
#include "hprof/items.h"

enum { LEAST_ALIGNMENT = 8, MOST_ALIGNMENT = 256, SAMPLED_BATCHES = 8, NEIGHBOURS_PER_BATCH = 4096 };
static const HprofId COMPRESSED_HEAP_END = (HprofId)32 << 30;

// The layouts of a 64-bit HotSpot, the usual one first.
static const Layout WIDE_LAYOUTS[] = {
    {.header_bytes = 12, .reference_bytes = 4, .array_header_bytes = 16},
    {.header_bytes = 12, .reference_bytes = 8, .array_header_bytes = 16},
    {.header_bytes = 16, .reference_bytes = 8, .array_header_bytes = 24},
    {.header_bytes = 8, .reference_bytes = 4, .array_header_bytes = 12},
    {.header_bytes = 8, .reference_bytes = 8, .array_header_bytes = 12},
    {.header_bytes = 16, .reference_bytes = 8, .array_header_bytes = 20},
    {.header_bytes = 16, .reference_bytes = 4, .array_header_bytes = 24},
    {.header_bytes = 16, .reference_bytes = 4, .array_header_bytes = 20},
};

// An object and the distance to a higher one, which its size cannot exceed.
typedef struct {
    HprofItem item;
    uint64_t gap;
} Neighbour;

typedef ARRAY(Neighbour) Neighbours;

static unsigned alignment_of(HprofId varying_bits) {
    HprofId step = varying_bits & -varying_bits;
    return (unsigned)MIN(MAX(step, LEAST_ALIGNMENT), MOST_ALIGNMENT);
}

static Layout mat_layout(const Catalog *catalog, const Survey *survey, unsigned id_bytes) {
    HprofId varying = survey->varying_bits;
    for (ClassIndex i = 0; i < catalog->classes.count; i++)
        if (catalog->sources[i].offset) varying |= catalog->classes.items[i].address ^ survey->lowest_id;
    unsigned reference_bytes = survey->arrays_are_narrow ? 4 : id_bytes;
    return (Layout){.header_bytes = id_bytes + reference_bytes,
                    .reference_bytes = reference_bytes,
                    .alignment = alignment_of(varying),
                    .array_header_bytes = (unsigned)round_up(id_bytes + reference_bytes + 4, reference_bytes),
                    .word_bytes = id_bytes,
                    .packing = PACKING_SUMMED};
}

static FieldPacking find_packing(const Catalog *catalog, const HprofFile *file) {
    const Class *klass = &catalog->classes.items[catalog->class_class];
    // Native Image gives a class the address of its Class instance plus one.
    if (catalog->is_android || (file->id_bytes == 8 && klass->address % 8 == 1)) return PACKING_RECORDED;
    // The field came with hidden classes, in the same release as the new packing.
    return fields_find(klass->fields, "classData") >= 0 ? PACKING_DENSE : PACKING_BY_CLASS;
}

// Unsafe keeps the JVM's own figures in statics, unless it is too old or the dump was redacted.
static bool read_unsafe(Layout *layout, const Catalog *catalog) {
    static const char *const NAMES[] = {"jdk.internal.misc.Unsafe", "sun.misc.Unsafe"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        uint64_t reference_bytes = catalog_static(catalog, NAMES[i], "ARRAY_OBJECT_INDEX_SCALE");
        uint64_t array_header_bytes = catalog_static(catalog, NAMES[i], "ARRAY_BYTE_BASE_OFFSET");
        for (const Layout *known = WIDE_LAYOUTS; known < WIDE_LAYOUTS + COUNT_OF(WIDE_LAYOUTS); known++) {
            if (known->reference_bytes != reference_bytes || known->array_header_bytes != array_header_bytes)
                continue;
            layout->header_bytes = known->header_bytes;
            layout->reference_bytes = known->reference_bytes;
            layout->array_header_bytes = known->array_header_bytes;
            // The old agent writes 4-byte ids on a 64-bit JVM too.
            if (known->header_bytes > 8) layout->word_bytes = 8;
            return true;
        }
    }
    return false;
}

static Neighbours sample_neighbours(const Survey *survey, const HprofFile *file) {
    Neighbours neighbours = {0};
    HprofWindow window = {.file = file};
    for (size_t i = 0; i < survey->batches.count; i += survey->batches.count / SAMPLED_BATCHES + 1) {
        HprofSpan span = survey->batches.items[i].span;
        HprofCursor cursor = {.window = &window, .offset = span.start, .end = span.end};
        size_t most = neighbours.count + NEIGHBOURS_PER_BATCH;
        for (HprofItem item, before = {0};
             neighbours.count < most && hprof_next(&cursor, file->id_bytes, &item);) {
            if (!hprof_is_object(item.tag)) continue;
            if (before.id && before.id < item.id)
                ARRAY_PUSH(&neighbours, (Neighbour){before, item.id - before.id});
            before = item;
        }
    }
    hprof_window_destroy(&window);
    return neighbours;
}

// A layout gains a point for each object that would end exactly at its neighbour, and loses four for each
// that would overlap it.
static int64_t score_layout(const Layout *layout, Catalog *catalog, const Neighbours *neighbours) {
    instance_sizes_assign(catalog, layout);
    int64_t score = 0;
    for (const Neighbour *next = neighbours->items; next < neighbours->items + neighbours->count; next++) {
        const HprofItem *item = &next->item;
        ClassIndex klass = catalog_class(catalog, item->class_id);
        unsigned element_bytes = item->type ? HPROF_TYPES[item->type].bytes : layout->reference_bytes;
        uint64_t size = item->tag == HPROF_INSTANCE && klass != NO_CLASS
                            ? catalog->classes.items[klass].instance_size
                            : layout_array_size(layout, element_bytes, item->length);
        score += (size == next->gap) - 4 * (size > next->gap);
    }
    return score;
}

// Keeps the given layout unless another one fits most of the gaps, and fits them better.
static Layout fit_gaps(Layout layout, Catalog *catalog, const Survey *survey, const HprofFile *file) {
    enum { LEAST_NEIGHBOURS = 100 };
    Neighbours neighbours = sample_neighbours(survey, file);
    if (neighbours.count >= LEAST_NEIGHBOURS) {
        int64_t best = MAX(score_layout(&layout, catalog, &neighbours), (int64_t)neighbours.count / 8);
        for (size_t i = 0; i < COUNT_OF(WIDE_LAYOUTS); i++) {
            Layout candidate = WIDE_LAYOUTS[i];
            candidate.word_bytes = 8;
            candidate.packing = layout.packing;
            // An alignment above 16 is rare, and would fit any ids that were merely made up in round steps.
            candidate.alignment = MIN(alignment_of(survey->varying_bits), 16);
            int64_t score = score_layout(&candidate, catalog, &neighbours);
            if (score <= best) continue;
            best = score;
            layout = candidate;
        }
    }
    free(neighbours.items);
    return layout;
}

static Layout true_layout(Catalog *catalog, const Survey *survey, const HprofFile *file) {
    Layout layout = {.header_bytes = 8, .reference_bytes = 4, .array_header_bytes = 12};
    FieldPacking packing = find_packing(catalog, file);
    if (file->id_bytes == 8 && survey->highest_id < COMPRESSED_HEAP_END)
        layout = WIDE_LAYOUTS[0];
    else if (file->id_bytes == 8)
        layout = WIDE_LAYOUTS[packing == PACKING_BY_CLASS ? 2 : 1];
    layout.packing = packing;
    layout.word_bytes = file->id_bytes;
    layout.alignment = LEAST_ALIGNMENT;
    if (catalog->is_android) return layout;
    if (!read_unsafe(&layout, catalog))
        return file->id_bytes == 8 ? fit_gaps(layout, catalog, survey, file) : layout;
    layout.alignment = alignment_of(survey->varying_bits);
    return layout;
}

Layout layout_infer(Catalog *catalog, const Survey *survey, const HeapModel *model) {
    const HprofFile *file = catalog->file;
    Layout layout = model->has_true_sizes ? true_layout(catalog, survey, file)
                                          : mat_layout(catalog, survey, file->id_bytes);
    instance_sizes_assign(catalog, &layout);
    return layout;
}
