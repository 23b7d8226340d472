#include "analyzer/graph/instance_size.h"

#include "base/text.h"

#include <string.h>

enum { CONTENDED_PADDING = 128 };

// What HotSpot adds to a class. The figures are checked against `jcmd GC.class_histogram` by the tests.
typedef struct {
    const char *class_name;
    // The row holds only for releases in which the class has, or lacks, such a field.
    const char *if_field, *unless_field;
    bool needs_dense_packing; // which is to say JDK 15 or later
    // One letter for each field that the VM injects: a descriptor, or P for a native pointer.
    const char *injected;
    // @Contended sets the whole class, or these fields, apart between two paddings.
    bool is_contended;
    const char *contended;
    // Before JDK 15 the VM expected this class's references at fixed offsets, ahead of its other fields.
    bool has_fixed_offsets;
} Addition;

static const Addition ADDITIONS[] = {
    {"java.lang.Class", .if_field = "protectionDomain", .injected = "PPIILL"},
    {"java.lang.Class", .if_field = "classLoader", .injected = "PPIILLL", .has_fixed_offsets = true},
    {"java.lang.ClassLoader", .if_field = "parallelLockMap", .injected = "P", .has_fixed_offsets = true},
    {"java.lang.Module", .injected = "P"},
    {"java.lang.InternalError", .needs_dense_packing = true, .injected = "Z"},
    {"java.lang.StackFrameInfo", .injected = "S"},
    {"java.lang.Thread", .if_field = "holder", .injected = "PIZS"},
    {"java.lang.Thread", .if_field = "threadLocalRandomSeed", .unless_field = "holder",
     .contended = "threadLocalRandomSeed threadLocalRandomProbe threadLocalRandomSecondarySeed"},
    {"java.lang.VirtualThread", .if_field = "onWaitingList", .injected = "P"},
    {"java.lang.invoke.CallSite", .unless_field = "context", .needs_dense_packing = true, .injected = "PJ"},
    {"java.lang.invoke.MemberName", .if_field = "method", .injected = "P"},
    {"java.lang.invoke.MemberName", .unless_field = "method", .injected = "PPL"},
    {"java.lang.invoke.MethodHandleNatives$CallSiteContext", .needs_dense_packing = true, .injected = "PJ"},
    {"java.lang.invoke.MethodHandleNatives$CallSiteContext", .injected = "P"},
    {"java.lang.invoke.ResolvedMethodName", .if_field = "vmholder", .injected = "P"},
    {"java.lang.invoke.ResolvedMethodName", .unless_field = "vmholder", .injected = "PL"},
    {"java.util.concurrent.ConcurrentHashMap$CounterCell", .is_contended = true},
    {"java.util.concurrent.Exchanger$Node", .if_field = "collides", .is_contended = true},
    {"java.util.concurrent.Exchanger$Slot", .if_field = "entry", .is_contended = true},
    {"java.util.concurrent.ForkJoinPool", .if_field = "queues", .contended = "ctl parallelism"},
    {"java.util.concurrent.ForkJoinPool", .if_field = "mode", .contended = "ctl"},
    {"java.util.concurrent.ForkJoinPool", .if_field = "workQueues", .is_contended = true},
    {"java.util.concurrent.ForkJoinPool$WorkQueue", .if_field = "pool", .is_contended = true},
    {"java.util.concurrent.ForkJoinPool$WorkQueue", .if_field = "access",
     .contended = "top access phase source nsteals"},
    {"java.util.concurrent.ForkJoinPool$WorkQueue", .if_field = "parking",
     .contended = "top phase stackPred source nsteals parking"},
    {"java.util.concurrent.ForkJoinPool$WorkQueue", .contended = "top source nsteals"},
    {"java.util.concurrent.SubmissionPublisher$BufferedSubscription", .if_field = "waiting",
     .is_contended = true, .contended = "demand waiting"},
    {"java.util.concurrent.atomic.Striped64$Cell", .unless_field = "p0", .is_contended = true},
    {"jdk.internal.vm.StackChunk", .injected = "LBPIB"},
};

// How many fields have each size: [8], [4], [2] and [1] for primitives, [0] for references.
typedef struct {
    uint64_t of_size[9];
} FieldCounts;

typedef struct {
    uint64_t end;   // of the last field
    bool is_padded; // it or a superclass has contended fields, so a subclass's own start after a padding
    bool is_known;
} Extent;

typedef struct {
    Catalog *catalog;
    const Layout *layout;
    Extent *extents;
} Sizer;

static const Addition *find_addition(const Class *klass, const Layout *layout) {
    static const Addition NONE = {0};
    bool is_hotspot = layout->packing == PACKING_DENSE || layout->packing == PACKING_BY_CLASS;
    if (!is_hotspot || klass->name[0] != 'j') return &NONE;
    for (const Addition *row = ADDITIONS; row < ADDITIONS + COUNT_OF(ADDITIONS); row++)
        if (strcmp(row->class_name, klass->name) == 0 &&
            (!row->needs_dense_packing || layout->packing == PACKING_DENSE) &&
            (!row->if_field || fields_find(klass->fields, row->if_field) >= 0) &&
            (!row->unless_field || fields_find(klass->fields, row->unless_field) < 0))
            return row;
    return &NONE;
}

static uint64_t total_bytes(const FieldCounts *counts, const Layout *layout) {
    uint64_t bytes = counts->of_size[0] * layout->reference_bytes;
    for (unsigned size = 1; size <= 8; size *= 2) bytes += counts->of_size[size] * size;
    return bytes;
}

static void count_injected(FieldCounts *counts, const char *letters, const Layout *layout) {
    for (; letters && *letters; letters++) {
        unsigned size = *letters == 'P' ? layout->word_bytes : 0;
        for (HprofType type = HPROF_BOOLEAN; type < HPROF_TYPE_LIMIT; type++)
            if (HPROF_TYPES[type].descriptor == *letters) size = HPROF_TYPES[type].bytes;
        counts->of_size[size]++;
    }
}

// A block of fields: the largest first and references last. Before JDK 15 a gap in front of the 8-byte fields
// took one int, or else the small fields that fit, or else one narrow reference.
static uint64_t append_block(uint64_t end, FieldCounts counts, const Layout *layout, bool fills_gap) {
    if (fills_gap && counts.of_size[8] && end % 8) {
        uint64_t room = 4;
        for (unsigned size = 4; size >= 1; size /= 2)
            for (; room >= size && counts.of_size[size]; room -= size) counts.of_size[size]--;
        if (room == 4 && layout->reference_bytes == 4 && counts.of_size[0]) counts.of_size[0]--;
    }
    for (unsigned size = 8; size >= 1; size /= 2)
        if (counts.of_size[size]) end = round_up(end, size) + counts.of_size[size] * size;
    if (counts.of_size[0])
        end = round_up(end, layout->reference_bytes) + counts.of_size[0] * layout->reference_bytes;
    return end;
}

static uint64_t append_fields(uint64_t end, const FieldCounts *counts, const Layout *layout,
                              bool follows_padding) {
    if (layout->packing == PACKING_BY_CLASS)
        return round_up(append_block(end, *counts, layout, !follows_padding), layout->reference_bytes);
    if (layout->packing == PACKING_SUMMED)
        return round_up(end + total_bytes(counts, layout), layout->reference_bytes);
    // With every gap open to later fields, less than one word is ever wasted, so the plain sum is exact.
    return follows_padding ? append_block(end, *counts, layout, false) : end + total_bytes(counts, layout);
}

// The order of static fields, and of a class with fixed offsets.
static uint64_t append_references_first(uint64_t end, FieldCounts counts, const Layout *layout) {
    end += counts.of_size[0] * layout->reference_bytes;
    counts.of_size[0] = 0;
    return round_up(append_block(end, counts, layout, false), layout->reference_bytes);
}

// Returns the end of the last field.
static uint64_t append_class(Extent above, const Class *klass, const Addition *addition,
                             uint32_t unnamed_bytes, const Layout *layout) {
    FieldCounts plain = {.of_size[1] = unnamed_bytes}, apart = {0};
    for (const Field *field = klass->fields.items; field < klass->fields.items + klass->fields.count;
         field++) {
        bool is_apart = addition->contended && text_has_word(addition->contended, field->name);
        (is_apart ? &apart : &plain)->of_size[HPROF_TYPES[field->type].bytes]++;
    }
    count_injected(&plain, addition->injected, layout);
    uint64_t end = above.end + CONTENDED_PADDING * (above.is_padded + addition->is_contended);
    if (layout->packing == PACKING_BY_CLASS && addition->has_fixed_offsets)
        return append_references_first(end, plain, layout);
    bool is_dense = layout->packing == PACKING_DENSE, follows_padding = is_dense && end > above.end;
    if (!addition->contended) return append_fields(end, &plain, layout, follows_padding);
    // The padding starts after the last field, so a gap among them counts.
    end = is_dense ? append_block(end, plain, layout, !follows_padding)
                   : append_fields(end, &plain, layout, false);
    return append_fields(end + CONTENDED_PADDING, &apart, layout, true);
}

// The recursion is as deep as the hierarchy, which the catalog has limited.
static Extent size_class(Sizer *sizer, ClassIndex index) {
    if (sizer->extents[index].is_known) return sizer->extents[index];
    const Layout *layout = sizer->layout;
    Class *klass = &sizer->catalog->classes.items[index];
    const ClassSource *source = &sizer->catalog->sources[index];
    Extent above =
        klass->super == NO_CLASS ? (Extent){.end = layout->header_bytes} : size_class(sizer, klass->super);

    const Addition *addition = find_addition(klass, layout);
    uint64_t end = append_class(above, klass, addition, source->offset ? 0 : source->field_bytes, layout);
    // A contended class with contended fields ended in two paddings before JDK 15, and ends in one since.
    unsigned paddings = addition->is_contended + (addition->contended != NULL);
    uint64_t size = end + CONTENDED_PADDING * MIN(paddings, layout->packing == PACKING_DENSE ? 1 : 2);
    Extent extent = {.end = size, .is_known = true};
    if (layout->packing == PACKING_DENSE) {
        extent.end = klass->fields.count || addition->injected ? end : above.end;
        extent.is_padded = above.is_padded || paddings > 0;
    }
    if (layout->packing == PACKING_RECORDED)
        size = MAX(source->record.instance_bytes, MIN(size - layout->header_bytes, 8));
    klass->instance_size = klass->element_type ? 0 : (uint32_t)round_up(size, layout->alignment);
    return sizer->extents[index] = extent;
}

static uint32_t size_class_object(const Class *klass, uint32_t instance_size, const Layout *layout) {
    bool is_estimate = layout->packing == PACKING_SUMMED;
    FieldCounts statics = {0};
    // Names in angle brackets, or Android's dollar signs, stand for things that the VM keeps elsewhere.
    for (const Field *field = klass->statics.items; field < klass->statics.items + klass->statics.count;
         field++)
        if (is_estimate || (field->name[0] != '<' && !text_starts_with(field->name, "$class$")))
            statics.of_size[HPROF_TYPES[field->type].bytes]++;
    uint64_t size =
        is_estimate ? total_bytes(&statics, layout) : append_references_first(instance_size, statics, layout);
    return (uint32_t)round_up(size, layout->alignment);
}

void instance_sizes_assign(Catalog *catalog, const Layout *layout) {
    Classes *classes = &catalog->classes;
    Sizer sizer = {catalog, layout, memory_new(classes->count, sizeof(Extent))};
    for (ClassIndex i = 0; i < classes->count; i++) size_class(&sizer, i);
    uint32_t base = classes->items[catalog->class_class].instance_size;
    for (ClassIndex i = 0; i < classes->count; i++)
        catalog->sources[i].object_size =
            catalog->sources[i].offset ? size_class_object(&classes->items[i], base, layout) : 0;
    free(sizer.extents);
}
