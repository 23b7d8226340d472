// Classes at run time, with their fields and methods. Loading, which makes them, is in loader.h.
//
// What a class holds in the heap hangs off its mirror, the java.lang.Class object: the static fields and the
// resolved constants. So the mirror is a class's only root.
#pragma once

#include "vm/classfile/classfile.h"
#include "vm/classfile/descriptor.h"
#include "vm/runtime/known.h"
#include "vm/runtime/object.h"

typedef struct Loader Loader;
typedef struct Code Code;
typedef struct Step Step;
typedef struct JniBinding JniBinding;

// The arguments are slots of the native's own frame, so `&args[n].ref` is a Handle. A long takes two.
typedef Value NativeFunction(Thread *thread, Value *args);

// A shortcut for a library method. It neither throws nor collects; if it returns false, the method itself
// runs.
typedef bool Intrinsic(Thread *thread, const Value *args, Value *result);

typedef struct {
    Class *owner;
    Symbol name, descriptor;
    const Member *member; // NULL for a field that the VM added.
    uint32_t offset;      // In an instance or, for a static, in the mirror.
    uint16_t flags;
    char type;
} Field;

typedef struct Method {
    const Step *entry;
    uint32_t frame_slots;
    int32_t vtable_index; // Negative if calls need no dispatch, or go by interface.
    uint16_t flags, argument_slots, index;
    uint8_t dispatch_bucket;
    char result_type;
    Class *owner;
    Symbol name, descriptor;
    const Member *member;
    Code *code;
    NativeFunction *native;
    JniBinding *binding; // If a library has the native method's code.
    Intrinsic *intrinsic;
    uint32_t getter_offset; // Of the field, once the method is known to do nothing but return it.
    bool hidden;            // Left out of stack traces.
} Method;

// One remembered answer to "which method does this interface method select here?".
typedef struct Dispatch {
    const Method *declared;
    Method *selected;
    struct Dispatch *next;
} Dispatch;

// How the collector finds an object's size and references.
typedef enum {
    SHAPE_PLAIN,
    SHAPE_REFERENCE,
    SHAPE_LOADER,
    SHAPE_MIRROR,
    SHAPE_STACK_CHUNK,
    SHAPE_REF_ARRAY,
    SHAPE_PRIMITIVE_ARRAY
} Shape;
typedef enum { STRENGTH_SOFT, STRENGTH_WEAK, STRENGTH_FINAL, STRENGTH_PHANTOM } Strength;
typedef enum { CLASS_LOADED, CLASS_LINKED, CLASS_INITIALIZING, CLASS_INITIALIZED, CLASS_FAILED } ClassState;

enum { DISPLAY_SIZE = 8, DISPATCH_BUCKETS = 16 };

typedef struct {
    uint32_t start, end;
} Gap;

struct Class {
    uint32_t instance_size;
    uint8_t shape, strength, element_shift;
    uint8_t display_index; // Where subclasses list this class in `display`; DISPLAY_SIZE if they do not.
    bool finalizable;
    uint32_t ref_count;
    const uint32_t *ref_offsets; // Ascending, inherited ones too, without a Reference's referent.
    Method **vtable;
    Object *mirror;
    Class *element, *array_class;
    Loader *loader;   // Whose namespace it is in.
    Loader *lifetime; // Whom it is unloaded with: the same, but for a hidden class.
    const Class *display[DISPLAY_SIZE], *last_supertype;
    Dispatch *dispatch[DISPATCH_BUCKETS];

    Symbol name; // "java/lang/String", "[I" or "int"; a hidden class has "+0x" and its address added.
    Symbol package;
    Class *super, *nest_host, *next_in_lifetime;
    Class **interfaces; // Its own first, as declared, then all the inherited ones.
    Field *fields;
    Method *methods;
    uint32_t interface_count, field_count, method_count, vtable_length;
    uint16_t flags;
    char primitive; // The letter of a primitive type, or 0.
    bool hidden, awaited;
    bool trusted;    // Made by the class library: not verified, and exempt from access control.
    bool from_image; // It is the JDK's own, whichever loader defined it.
    bool contended;  // It or a superclass has padded fields.
    ClassState state;
    Thread *initializer;
    uint32_t initialization_error, constants_used; // Places among the mirror's constants.
    uint32_t fields_end, gap_count, statics_size, static_ref_count;
    const Gap *gaps; // Between the fields, for subclasses to fill.
    size_t metaspace_bytes;
    ClassFile file;
    Pool pool;
};

static inline bool class_is_array(const Class *class) {
    return class->element != NULL;
}

// The class itself, or for an array class what its elements are in the end.
static inline Class *class_innermost(const Class *class) {
    while (class->element) class = class->element;
    return (Class *)class;
}

static inline bool class_is_interface(const Class *class) {
    return class->flags & ACC_INTERFACE;
}

static inline bool class_is_initialized(const Class *class) {
    return __atomic_load_n(&class->state, __ATOMIC_ACQUIRE) == CLASS_INITIALIZED;
}

static inline char class_type(const Class *class) {
    return class->primitive ? class->primitive : 'L';
}

// For a walk over supertypes, where there may be very many ways to one interface.
static inline bool class_is_first_seen(Map *seen, const Class *class) {
    return map_add(seen, (uintptr_t) class, 1) == 1;
}

bool class_search_supertypes(Class *class, const Class *super);

static inline bool class_is_subtype(Class *class, const Class *super) {
    if (class == super) return true;
    if (super->display_index < DISPLAY_SIZE) return class->display[super->display_index] == super;
    return __atomic_load_n(&class->last_supertype, __ATOMIC_RELAXED) == super ||
           class_search_supertypes(class, super);
}

static inline bool object_is(const Object *object, const Class *class) {
    return object && class_is_subtype(object_class(object), class);
}

static inline Class *mirror_class(const Object *mirror) {
    return FIELD(Class *, mirror, offsets.Class_vmClass);
}

static inline size_t array_size(const Class *class, size_t length) {
    return round_up(ARRAY_HEADER + (length << class->element_shift), OBJECT_ALIGNMENT);
}

static inline size_t object_size(const Object *object) {
    const Class *class = object_class(object);
    if (class->shape < SHAPE_MIRROR) return class->instance_size;
    if (class->shape == SHAPE_MIRROR) return FIELD(uint32_t, object, offsets.Class_vmSize);
    if (class->shape == SHAPE_STACK_CHUNK) return FIELD(uint32_t, object, offsets.StackChunk_vmSize);
    return array_size(class, (size_t)object->length);
}

// A resolved constant, by the place that class_keep returned.
static inline Object *class_kept(const Class *class, uint32_t place) {
    return element_load(ref_load(class->mirror, offsets.Class_vmConstants), place);
}

// Keeps an object for as long as the class lives. Returns its place, or 0 after throwing.
uint32_t class_keep(Thread *thread, Class *class, Object *object);

// Declared members. A NULL descriptor matches any.
Field *class_declared_field(const Class *class, Symbol name, Symbol descriptor);
Method *class_declared_method(const Class *class, Symbol name, Symbol descriptor);
// Lookup as resolution does it (JVMS 5.4.3), without its checks.
Field *class_find_field(const Class *class, Symbol name, Symbol descriptor);
Method *class_find_method(const Class *class, Symbol name, Symbol descriptor);
// For the VM's own use of the class library: a missing member is fatal.
Field *class_library_field(const Class *class, const char *name);

// The method that a call of `declared` runs on an instance of `class` (JVMS 5.4.6).
Method *class_select(Thread *thread, Class *class, Method *declared);

// The same for an interface method, if class_select has answered before. Otherwise NULL.
static inline Method *class_selected_before(const Class *class, const Method *declared) {
    const Dispatch *entry = __atomic_load_n(&class->dispatch[declared->dispatch_bucket], __ATOMIC_ACQUIRE);
    while (entry && entry->declared != declared) entry = entry->next;
    return entry ? entry->selected : NULL;
}

// Selection for invokespecial, which looks from `class` upward without regard to overriding.
Method *class_select_special(Thread *thread, Class *class, const Method *declared);

// As Class.getModifiers has them.
unsigned class_modifiers(const Class *class);
bool class_same_package(const Class *a, const Class *b);
// As Class.getName spells it: whole, for the caller to free, and for messages.
char *class_full_name(const Class *class);
Name class_name(const Class *class);
Name method_name(const Method *method);
// Whether it is this method of the class library.
bool method_is_library(const Method *method, const char *class, const char *name);
// Only the class library's own annotations count.
bool method_has_annotation(const Method *method, const char *descriptor);

// Verifies the class and its supertypes.
bool class_link(Thread *thread, Class *class);
// JVMS 5.5. Succeeds at once if this thread is initializing the class already.
bool class_initialize(Thread *thread, Class *class);

// The steps of preparation, for the loader. Each needs the supertypes in place.
void class_prepare_supertypes(Class *class);
void class_prepare_fields(Class *class);
bool class_prepare_methods(Class *class, Refusal *refusal);
void method_prepare(Method *method, Class *owner, const Member *member);
