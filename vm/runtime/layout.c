// Where fields go. The rules are HotSpot's, so that objects have the sizes that they have there.
#include "vm/runtime/class.h"

#include "base/memory.h"
#include "vm/runtime/release.h"

#include <string.h>

enum { CONTENDED_PADDING = 128 };
static const char CONTENDED[] = "Ljdk/internal/vm/annotation/Contended;";

typedef struct {
    ARRAY(Gap) gaps;
    uint32_t end;
    bool append_only;
} Layout;

static uint32_t place(Layout *layout, uint32_t size) {
    Gap *best = NULL;
    for (size_t i = layout->append_only ? 0 : layout->gaps.count; i--;) {
        Gap *gap = &layout->gaps.items[i];
        if (round_up(gap->start, size) + size <= gap->end &&
            (!best || gap->end - gap->start < best->end - best->start))
            best = gap;
    }
    uint32_t *start = best ? &best->start : &layout->end;
    Gap skipped = {*start, (uint32_t)round_up(*start, size)};
    *start = skipped.end + size;
    if (skipped.start < skipped.end) ARRAY_PUSH(&layout->gaps, skipped);
    return skipped.end;
}

// Fields of one group share a cache line. Group 0 is the ordinary fields.
static unsigned contention_group(const Class *class, const Field *field) {
    if (!class->trusted || !field->member) return 0;
    Bytes elements = classfile_annotation(&class->file, field->member->attributes, CONTENDED);
    if (!elements.at) return 0;
    return bytes_u2(&elements) ? be16(elements.at + 3) : UINT16_MAX + 1 + (unsigned)(field - class->fields);
}

// The size 0 stands for references. Fields with an offset are placed already.
static void place_size(Class *class, Layout *layout, unsigned group, bool statics, unsigned size) {
    for (Field *field = class->fields; field < class->fields + class->field_count; field++)
        if (!field->offset && !!(field->flags & ACC_STATIC) == statics &&
            (field->type == 'L' ? 0 : type_size(field->type)) == size &&
            (statics || contention_group(class, field) == group))
            field->offset = place(layout, type_size(field->type));
}

// Primitives by falling size, then references.
static void place_group(Class *class, Layout *layout, unsigned group, bool statics) {
    for (unsigned size = 8; size; size /= 2) place_size(class, layout, group, statics, size);
    place_size(class, layout, group, statics, 0);
}

static bool ends_in_reference(const Class *class) {
    return class->ref_count && class->ref_offsets[class->ref_count - 1] + sizeof(Ref) == class->fields_end;
}

static void pad(Layout *layout) {
    layout->end += CONTENDED_PADDING;
    layout->append_only = true;
}

static void place_instance_fields(Class *class) {
    const Class *super = class->super;
    Layout layout = {.end = super ? super->fields_end : OBJECT_HEADER};
    for (uint32_t i = 0; super && i < super->gap_count; i++) ARRAY_PUSH(&layout.gaps, super->gaps[i]);
    if (super && super->contended) pad(&layout);
    bool padded = class->trusted && classfile_annotation(&class->file, class->file.attributes, CONTENDED).at;
    if (padded) pad(&layout);
    if (release->references_first && super && ends_in_reference(super))
        place_size(class, &layout, 0, false, 0);
    place_group(class, &layout, 0, false);
    class->fields_end = super ? super->fields_end : OBJECT_HEADER;
    for (Field *field = class->fields; field < class->fields + class->field_count; field++) {
        if (field->flags & ACC_STATIC) continue;
        if (!field->offset) {
            padded = true;
            pad(&layout);
            place_group(class, &layout, contention_group(class, field), false);
        }
        class->fields_end = MAX(class->fields_end, field->offset + type_size(field->type));
    }
    if (padded) pad(&layout);
    class->contended = layout.append_only;
    class->instance_size = (uint32_t)round_up(layout.end, OBJECT_ALIGNMENT);
    class->gap_count = (uint32_t)layout.gaps.count;
    class->gaps = pool_copy(&class->pool, layout.gaps.items, layout.gaps.count, sizeof(Gap));
    free(layout.gaps.items);
}

// Statics follow the fields of the mirror, references first. Only java.lang.Class's own supertypes come
// before it, and they have none.
static void place_static_fields(Class *class) {
    uint32_t start = known.Class ? known.Class->instance_size : class->instance_size;
    Layout layout = {.end = start};
    for (Field *field = class->fields; field < class->fields + class->field_count; field++) {
        if (!(field->flags & ACC_STATIC) || field->type != 'L') continue;
        field->offset = place(&layout, sizeof(Ref));
        class->static_ref_count++;
    }
    place_group(class, &layout, 0, true);
    class->statics_size = (uint32_t)round_up(layout.end, OBJECT_ALIGNMENT) - start;
    free(layout.gaps.items);
}

static int compare_offsets(const void *a, const void *b) {
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void list_references(Class *class) {
    ARRAY(uint32_t) found = {0};
    for (uint32_t i = 0; class->super && i < class->super->ref_count; i++)
        ARRAY_PUSH(&found, class->super->ref_offsets[i]);
    bool declares_referent = class->shape == SHAPE_REFERENCE && class->super->shape != SHAPE_REFERENCE;
    for (const Field *field = class->fields; field < class->fields + class->field_count; field++)
        if (field->type == 'L' && !(field->flags & ACC_STATIC) &&
            !(declares_referent && strcmp(field->name, "referent") == 0))
            ARRAY_PUSH(&found, field->offset);
    ARRAY_SORT(&found, compare_offsets);
    class->ref_count = (uint32_t)found.count;
    class->ref_offsets = pool_copy(&class->pool, found.items, found.count, sizeof(uint32_t));
    free(found.items);
}

static void choose_shape(Class *class) {
    static const struct {
        const char *name;
        Shape shape;
        Strength strength;
    } SPECIAL[] = {
        {"java/lang/Class", SHAPE_MIRROR, 0},
        {"jdk/internal/vm/StackChunk", SHAPE_STACK_CHUNK, 0},
        {"java/lang/ClassLoader", SHAPE_LOADER, 0},
        {"java/lang/ref/Reference", SHAPE_REFERENCE, STRENGTH_WEAK},
        {"java/lang/ref/SoftReference", SHAPE_REFERENCE, STRENGTH_SOFT},
        {"java/lang/ref/FinalReference", SHAPE_REFERENCE, STRENGTH_FINAL},
        {"java/lang/ref/PhantomReference", SHAPE_REFERENCE, STRENGTH_PHANTOM},
    };
    if (!class->super) return;
    class->shape = class->super->shape;
    class->strength = class->super->strength;
    for (size_t i = 0; class->trusted && i < COUNT_OF(SPECIAL); i++) {
        if (strcmp(class->name, SPECIAL[i].name) != 0) continue;
        class->shape = SPECIAL[i].shape;
        class->strength = SPECIAL[i].strength;
    }
}

static void add_field(Class *class, Field field) {
    field.owner = class;
    field.type = descriptor_type(field.descriptor);
    class->fields[class->field_count++] = field;
}

void class_prepare_fields(Class *class) {
    // A class's rows need not follow each other.
    ARRAY(const AddedField *) added = {0};
    for (const AddedField *row = release->added_fields; class->trusted && row->class; row++)
        if (strcmp(class->name, row->class) == 0) ARRAY_PUSH(&added, row);
    class->fields = pool_new(&class->pool, class->file.field_count + added.count, sizeof(Field));
    for (const Member *member = class->file.fields; member < class->file.fields + class->file.field_count;
         member++)
        add_field(class, (Field){.name = member->name,
                                 .descriptor = member->descriptor,
                                 .member = member,
                                 .flags = member->flags});
    for (size_t i = 0; i < added.count; i++)
        add_field(class, (Field){.name = symbol(added.items[i]->name),
                                 .descriptor = symbol(added.items[i]->descriptor),
                                 .flags = ACC_PRIVATE});
    free(added.items);
    choose_shape(class);
    place_instance_fields(class);
    place_static_fields(class);
    list_references(class);
}
