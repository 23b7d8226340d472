// Decides how each class is examined, and finds what plain instances waste: boxes, null fields and headers.
#include "analyzer/waste/scan.h"

#include "analyzer/heap/names.h"
#include "base/text.h"

#include <string.h>
#include <xxhash.h>

// A field that is null in fewer instances may well be used in the next.
enum { LEAST_INSTANCES = 100 };

// Where an instance's record has a field of that set and type.
static uint32_t place_of(const Heap *heap, ClassIndex index, FieldSet set, HprofType type) {
    const FieldHandle *field = binding_field(&heap->binding, index, set, false);
    return field && field->type == type ? heap->binding.of_class[index].bytes - field->bytes_from_end
                                        : NO_FIELD;
}

static Plan plan_class(const Heap *heap, ClassIndex index) {
    const Class *classes = heap->classes.items, *klass = &classes[index];
    Plan plan = {.is_platform = heap_origin(heap, klass->name) == ORIGIN_PLATFORM,
                 .shape = collection_shape(heap, index),
                 .record_bytes = heap->binding.of_class[index].bytes,
                 .coder_at = place_of(heap, index, FIELD_STRING_CODER, HPROF_BYTE),
                 .offset_at = place_of(heap, index, FIELD_STRING_OFFSET, HPROF_INT),
                 .count_at = place_of(heap, index, FIELD_STRING_COUNT, HPROF_INT)};
    plan.size_type = place_of(heap, index, plan.shape.size, HPROF_LONG) == NO_FIELD ? HPROF_INT : HPROF_LONG;
    plan.size_at = place_of(heap, index, plan.shape.size, plan.size_type);
    for (ClassIndex at = index; at != NO_CLASS; at = classes[at].super)
        for (uint32_t i = 0; i < classes[at].fields.count; i++)
            plan.heap_bytes +=
                hprof_type_bytes(classes[at].fields.items[i].type, (unsigned)heap->summary.reference_bytes);
    if (klass->element_type)
        plan.treatment = klass->element_type == HPROF_OBJECT ? AS_OBJECT_ARRAY : AS_PRIMITIVE_ARRAY;
    else if (binding_is(&heap->binding, index, CLASSES_STRING))
        plan.treatment = AS_STRING;
    else if (binding_is(&heap->binding, index, CLASSES_BOXED_NUMBER))
        plan.treatment = AS_BOX;
    else if (plan.shape.fill)
        plan.treatment = AS_COLLECTION;
    else if (!plan.is_platform)
        plan.treatment = AS_FIELDS;
    return plan;
}

void instances_plan(Scan *scan) {
    const Heap *heap = scan->query->heap;
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        const Class *klass = &heap->classes.items[i];
        if (klass->totals.instances > 0) scan->plans[i] = plan_class(heap, i);
    }
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        ObjectIndex cache = heap_reference(heap, i, FIELD_BOX_CACHE);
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

static void find_null_fields(Query *query, ClassIndex index, const Plan *plan, const Census *census,
                             Waste *waste) {
    const Heap *heap = query->heap;
    const Class *classes = heap->classes.items;
    WasteFinding finding = {WASTE_NULL_FIELDS, .class_name = classes[index].name,
                            .objects = census->instances, .example = census->first};
    unsigned id_bytes = (unsigned)heap->summary.id_bytes;
    uint64_t lost = 0;
    const uint8_t *bits = census->bits;
    enum { MOST_NAMES = 40 };
    for (ClassIndex at = index; at != NO_CLASS && heap_origin(heap, classes[at].name) != ORIGIN_PLATFORM;
         at = classes[at].super) {
        Fields fields = classes[at].fields;
        for (const Field *field = fields.items; field < fields.items + fields.count;
             bits += hprof_type_bytes(field++->type, id_bytes)) {
            if (field->type != HPROF_OBJECT || hprof_id(bits, id_bytes) != 0) continue;
            if (!finding.owner)
                finding.owner = arena_format(&query->arena, "%s.%s", classes[at].name, field->name);
            if (lost++ < MOST_NAMES)
                finding.fields = finding.fields
                                     ? arena_format(&query->arena, "%s, %s", finding.fields, field->name)
                                     : field->name;
        }
    }
    finding.bytes = census->instances * shrinkage(heap, plan, lost * heap->summary.reference_bytes);
    if (finding.bytes > 0) ARRAY_PUSH(&waste->findings, finding);
}

void instances_conclude(const Scan *scan, Waste *waste) {
    const Heap *heap = scan->query->heap;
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
        if (all.bits && all.instances >= LEAST_INSTANCES) find_null_fields(scan->query, i, plan, &all, waste);
    }
}
