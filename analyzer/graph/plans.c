#include "analyzer/graph/plans.h"

#include <string.h>

static const struct {
    const char *class_name;
    Reachability strength;
} REFERENCE_KINDS[] = {
    {"java.lang.ref.SoftReference", REACH_SOFT},       {"java.lang.ref.WeakReference", REACH_WEAK},
    {"java.lang.ref.FinalReference", REACH_FINAL},     {"java.lang.ref.FinalizerReference", REACH_FINAL},
    {"java.lang.ref.PhantomReference", REACH_PHANTOM},
};

static Reachability strength_of(const Classes *classes, ClassIndex index) {
    for (size_t i = 0; i < COUNT_OF(REFERENCE_KINDS); i++)
        if (classes_extends(classes, index, REFERENCE_KINDS[i].class_name))
            return REFERENCE_KINDS[i].strength;
    return REACH_STRONG;
}

static Plan plan_class(const Catalog *catalog, ClassIndex index, const HeapModel *model, Arena *arena) {
    const Classes *classes = &catalog->classes;
    const ClassSource *source = &catalog->sources[index];
    unsigned id_bytes = catalog->file->id_bytes;
    Plan plan = {.size = classes->items[index].instance_size,
                 .class_edge = source->is_root ? 0 : source->record.id};
    ARRAY(PlannedReference) references = {0};
    // A plan stops at the size of the class's instance records, so all plans together are no larger than the
    // file.
    for (ClassIndex at = index; at != NO_CLASS && plan.field_bytes < source->field_bytes;
         at = classes->items[at].super) {
        const Class *klass = &classes->items[at];
        for (const Field *field = klass->fields.items; field < klass->fields.items + klass->fields.count;
             field++) {
            PlannedReference reference = {plan.field_bytes, SLOT_FIRST + (Slot)references.count};
            plan.field_bytes += hprof_type_bytes(field->type, id_bytes);
            if (plan.field_bytes > source->field_bytes) break;
            if (model->has_true_sizes && field->type == HPROF_INT && strcmp(field->name, "size") == 0 &&
                strcmp(klass->name, "jdk.internal.vm.StackChunk") == 0)
                plan.stack_words_end = plan.field_bytes;
            if (field->type != HPROF_OBJECT) continue;
            if (strcmp(field->name, "referent") == 0 && strcmp(klass->name, "java.lang.ref.Reference") == 0) {
                Reachability strength = strength_of(classes, index);
                if (strength != REACH_STRONG) reference.slot = strength;
            }
            ARRAY_PUSH(&references, reference);
        }
    }
    plan.references = arena_copy(arena, references.items, references.count, sizeof *references.items);
    plan.reference_count = (uint32_t)references.count;
    free(references.items);
    return plan;
}

Plan *plans_create(const Catalog *catalog, const HeapModel *model, Arena *arena) {
    Plan *plans = arena_new(arena, catalog->classes.count, sizeof *plans);
    for (ClassIndex i = 0; i < catalog->classes.count; i++) plans[i] = plan_class(catalog, i, model, arena);
    return plans;
}
