// Decides how each class is examined, and finds what plain instances waste: boxes, null fields and headers.
#include "analyzer/waste/scan.h"

#include "analyzer/heap/names.h"
#include "base/text.h"

#include <string.h>
#include <xxhash.h>

#define BOXES                                                                                                \
    "java.lang.Byte java.lang.Character java.lang.Short java.lang.Integer java.lang.Long java.lang.Float "   \
    "java.lang.Double"

// A field that is null in fewer instances may well be used in the next.
enum { LEAST_INSTANCES = 100 };

static void note_field(Plan *plan, const Field *field, bool is_platform) {
    bool is_size = plan->shape.size && strcmp(field->name, plan->shape.size) == 0;
    if (is_size && is_platform && (field->type == HPROF_INT || field->type == HPROF_LONG)) {
        plan->size_at = plan->record_bytes;
        plan->size_type = field->type;
    }
    if (field->type == HPROF_BYTE && strcmp(field->name, "coder") == 0) plan->coder_at = plan->record_bytes;
    if (field->type == HPROF_INT && strcmp(field->name, "offset") == 0) plan->offset_at = plan->record_bytes;
    if (field->type == HPROF_INT && strcmp(field->name, "count") == 0) plan->count_at = plan->record_bytes;
}

static Plan plan_class(Heap *heap, ClassIndex index) {
    const Class *classes = heap->classes.items, *klass = &classes[index];
    Plan plan = {.is_platform = name_origin(klass->name) == ORIGIN_PLATFORM,
                 .shape = collection_shape(heap, index),
                 .size_at = NO_FIELD,
                 .coder_at = NO_FIELD,
                 .offset_at = NO_FIELD,
                 .count_at = NO_FIELD};
    for (ClassIndex at = index; at != NO_CLASS; at = classes[at].super) {
        Fields fields = classes[at].fields;
        bool is_platform = name_origin(classes[at].name) == ORIGIN_PLATFORM;
        for (const Field *field = fields.items; field < fields.items + fields.count; field++) {
            note_field(&plan, field, is_platform);
            plan.record_bytes += hprof_type_bytes(field->type, (unsigned)heap->summary.id_bytes);
            plan.heap_bytes += hprof_type_bytes(field->type, (unsigned)heap->summary.reference_bytes);
        }
    }
    if (klass->element_type)
        plan.treatment = klass->element_type == HPROF_OBJECT ? AS_OBJECT_ARRAY : AS_PRIMITIVE_ARRAY;
    else if (strcmp(klass->name, "java.lang.String") == 0)
        plan.treatment = AS_STRING;
    else if (text_has_word(BOXES, klass->name))
        plan.treatment = AS_BOX;
    else if (plan.shape.fill)
        plan.treatment = AS_COLLECTION;
    else if (!plan.is_platform)
        plan.treatment = AS_FIELDS;
    return plan;
}

void instances_plan(Scan *scan) {
    Heap *heap = scan->heap;
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        const Class *klass = &heap->classes.items[i];
        if (klass->totals.instances > 0) scan->plans[i] = plan_class(heap, i);
    }
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        const char *name = heap->classes.items[i].name;
        if (!text_starts_with(name, "java.lang.") || !text_ends_with(name, "Cache")) continue;
        ObjectIndex cache = heap_reference(heap, i, "cache");
        Edges edges = cache == NO_OBJECT ? (Edges){0} : heap_edges(heap, cache);
        for (uint64_t edge = edges.first; edge < edges.end; edge++)
            if (scan->plans[heap_class_index(heap, heap_target(heap, edge))].treatment == AS_BOX)
                scan->marks[heap_target(heap, edge)] = 1;
    }
}

// What tells apart strings with equal arrays.
static uint32_t digest_string(const Plan *plan, const uint8_t *fields) {
    if (plan->coder_at != NO_FIELD) return fields[plan->coder_at];
    if (plan->offset_at == NO_FIELD || plan->count_at == NO_FIELD) return 0;
    uint32_t slice[] = {hprof_u32(fields + plan->offset_at), hprof_u32(fields + plan->count_at)};
    return (uint32_t)XXH3_64bits(slice, sizeof slice);
}

static void merge_bits(uint8_t *restrict bits, const uint8_t *restrict more, size_t size) {
    for (size_t i = 0; i < size; i++) bits[i] |= more[i];
}

void instances_examine(Worker *worker, const Subject *subject) {
    const Plan *plan = subject->plan;
    Census *census = &worker->censuses[subject->klass];
    if (census->instances++ == 0) census->first = subject->object;
    if (plan->treatment == AS_COLLECTION) containers_examine(worker, subject);
    if (plan->treatment == AS_BOX && !worker->scan->marks[subject->object])
        scan_charge(worker, WASTE_BOXED_NUMBERS, subject->object, subject->klass, subject->shallow, 0);
    const uint8_t *fields = plan->treatment == AS_STRING || plan->treatment == AS_FIELDS
                                ? scan_read_fields(worker, subject)
                                : NULL;
    if (fields && plan->treatment == AS_STRING)
        worker->scan->marks[subject->object] = digest_string(plan, fields);
    if (!fields || plan->treatment != AS_FIELDS) return;
    if (!census->bits) census->bits = arena_new(&worker->arena, plan->record_bytes, 1);
    merge_bits(census->bits, fields, plan->record_bytes);
}

// How much smaller an instance gets when it loses that many bytes before it is aligned.
static uint64_t shrinkage(const Heap *heap, const Plan *plan, uint64_t lost) {
    uint64_t size = heap->summary.header_bytes + plan->heap_bytes;
    return round_up(size, heap->summary.alignment) - round_up(size - lost, heap->summary.alignment);
}

static void find_null_fields(Heap *heap, ClassIndex index, const Plan *plan, const Census *census,
                             Waste *waste) {
    const Class *classes = heap->classes.items;
    WasteFinding finding = {WASTE_NULL_FIELDS, .class_name = classes[index].name,
                            .objects = census->instances, .example = census->first};
    unsigned id_bytes = (unsigned)heap->summary.id_bytes;
    uint64_t lost = 0;
    const uint8_t *bits = census->bits;
    enum { MOST_NAMES = 40 };
    for (ClassIndex at = index; at != NO_CLASS && name_origin(classes[at].name) != ORIGIN_PLATFORM;
         at = classes[at].super) {
        Fields fields = classes[at].fields;
        for (const Field *field = fields.items; field < fields.items + fields.count;
             bits += hprof_type_bytes(field++->type, id_bytes)) {
            if (field->type != HPROF_OBJECT || hprof_id(bits, id_bytes) != 0) continue;
            if (!finding.owner)
                finding.owner = arena_format(&heap->arena, "%s.%s", classes[at].name, field->name);
            if (lost++ < MOST_NAMES)
                finding.fields = finding.fields
                                     ? arena_format(&heap->arena, "%s, %s", finding.fields, field->name)
                                     : field->name;
        }
    }
    finding.bytes = census->instances * shrinkage(heap, plan, lost * heap->summary.reference_bytes);
    if (finding.bytes > 0) ARRAY_PUSH(&waste->findings, finding);
}

void instances_conclude(const Scan *scan, Waste *waste) {
    Heap *heap = scan->heap;
    uint64_t header_loss = heap->summary.header_bytes - MIN(heap->summary.header_bytes, COMPACT_HEADER_BYTES);
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        const Plan *plan = &scan->plans[i];
        Census all = {.first = NO_OBJECT};
        for (const Worker *worker = scan->workers; worker < scan->workers + heap->threads; worker++) {
            const Census *census = &worker->censuses[i];
            if (census->instances == 0) continue;
            all.instances += census->instances;
            all.first = MIN(all.first, census->first);
            if (all.bits && census->bits) merge_bits(all.bits, census->bits, plan->record_bytes);
            if (!all.bits) all.bits = census->bits;
        }
        if (!heap->classes.items[i].element_type)
            waste->compact_header_bytes +=
                heap->classes.items[i].totals.instances * shrinkage(heap, plan, header_loss);
        if (all.bits && all.instances >= LEAST_INSTANCES) find_null_fields(heap, i, plan, &all, waste);
    }
}
