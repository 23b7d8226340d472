// Where fields go. The rules are HotSpot's, so that objects have the sizes that they have there.
#include "vm/runtime/class.h"

#include "base/memory.h"

#include <string.h>

enum { CONTENDED_PADDING = 128 };
static const char CONTENDED[] = "Ljdk/internal/vm/annotation/Contended;";

// Fields that Java code cannot see. Those named "spare" only take the room that HotSpot's own would.
static const struct {
    const char *class, *name, *descriptor;
} ADDED_FIELDS[] = {
    {"java/lang/Class", "vmClass", "J"},
    {"java/lang/Class", "spare", "J"},
    {"java/lang/Class", "vmSize", "I"},
    {"java/lang/Class", "vmStaticRefs", "I"},
    {"java/lang/Class", "vmDomain", "Ljava/lang/Object;"},
    {"java/lang/Class", "vmSigners", "Ljava/lang/Object;"},
    {"java/lang/Class", "vmConstants", "Ljava/lang/Object;"},
    {"java/lang/ClassLoader", "vmLoader", "J"},
    {"java/lang/Module", "vmModule", "J"},
    {"java/lang/invoke/MemberName", "vmTarget", "J"},
    {"java/lang/invoke/MethodHandleNatives$CallSiteContext", "spare", "J"},
    {"java/lang/invoke/MethodHandleNatives$CallSiteContext", "spare", "J"},
    {"java/lang/StackFrameInfo", "spare", "S"},
    {"java/lang/InternalError", "spare", "Z"},
};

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

// Primitives by falling size, then references. Fields with an offset are placed already.
static void place_group(Class *class, Layout *layout, unsigned group, bool statics) {
    for (unsigned size = 8;; size /= 2) {
        for (Field *field = class->fields; field < class->fields + class->field_count; field++)
            if (!field->offset && !!(field->flags & ACC_STATIC) == statics &&
                (field->type == 'L' ? 0 : type_size(field->type)) == size &&
                (statics || contention_group(class, field) == group))
                field->offset = place(layout, type_size(field->type));
        if (!size) return;
    }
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
    size_t first_added = 0, added = 0;
    for (size_t i = 0; class->trusted && i < COUNT_OF(ADDED_FIELDS); i++)
        if (strcmp(class->name, ADDED_FIELDS[i].class) == 0 && !added++) first_added = i;
    class->fields = pool_new(&class->pool, class->file.field_count + added, sizeof(Field));
    for (const Member *member = class->file.fields; member < class->file.fields + class->file.field_count;
         member++)
        add_field(class, (Field){.name = member->name,
                                 .descriptor = member->descriptor,
                                 .member = member,
                                 .flags = member->flags});
    for (size_t i = first_added; i < first_added + added; i++)
        add_field(class, (Field){.name = symbol(ADDED_FIELDS[i].name),
                                 .descriptor = symbol(ADDED_FIELDS[i].descriptor),
                                 .flags = ACC_PRIVATE});
    choose_shape(class);
    place_instance_fields(class);
    place_static_fields(class);
    list_references(class);
}
