// Objects, with HotSpot's layout, and the access layer: every reference that a running program reads from
// the heap or writes to it passes through the functions here, which own the barriers.
//
// A pointer to an object is good only until the next possible collection. A function that takes a Thread may
// collect, and may throw: it then sets thread->exception and returns NULL, false or zero. To keep an object
// across such a call, hold it in a Handle.
#pragma once

#include "base/bits.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Class Class;
typedef struct Thread Thread;

// The low addresses are laid out once and for all. A class pointer then fits 32 bits as it is, a reference
// after a shift, and the same run puts the same objects at the same addresses.
#define CARD_TABLE_START ((uintptr_t)0x01000000)
#define CLASS_SPACE_START ((uintptr_t)0x05000000)
#define HEAP_START ((uintptr_t)0x10000000)
#define HEAP_LIMIT ((uintptr_t)1 << 35)

enum { OBJECT_HEADER = 12, ARRAY_HEADER = 16, OBJECT_ALIGNMENT = 8, REF_SHIFT = 3, CARD_SHIFT = 9 };
enum { ARRAY_MAX_LENGTH = INT32_MAX - 2 };

typedef struct {
    uint64_t mark;
    uint32_t class_bits;
    int32_t length; // Of an array. An instance has its first field here.
} Object;

// The mark word has room for the hash, the age and the lock at once, so no header is ever displaced.
#define MARK_FORWARDED ((uint64_t)1) // During a collection, the rest of the word is the new address.
#define MARK_CONTENDED ((uint64_t)2)
#define MARK_AGE_SHIFT 2
#define MARK_AGE ((uint64_t)15 << MARK_AGE_SHIFT)
#define MARK_REENTRY_ONE ((uint64_t)1 << 8)
#define MARK_REENTRIES (255 * MARK_REENTRY_ONE)
#define MARK_OWNER_SHIFT 16
#define MARK_OWNER ((uint64_t)0xffff << MARK_OWNER_SHIFT)
#define MARK_HASH_SHIFT 32

typedef uint32_t Ref;    // A compressed reference, as the heap stores it.
typedef Object **Handle; // A slot that the collector knows of and updates.

// One slot of a frame. Anything narrower than a long is stored sign-extended, as `j`.
typedef union {
    int64_t j;
    int32_t i;
    float f;
    double d;
    Object *ref;
} Value;

#define NOTHING ((Value){0})

static inline Value of_int(int64_t number) {
    return (Value){.j = number};
}

static inline Value of_float(float number) {
    return of_int((Value){.f = number}.i);
}

static inline Value of_double(double number) {
    return (Value){.d = number};
}

static inline Value of_ref(Object *object) {
    return (Value){.ref = object};
}

static inline Object *ref_decode(Ref ref) {
    return (Object *)((uintptr_t)ref << REF_SHIFT);
}

static inline Ref ref_encode(const Object *object) {
    return (Ref)((uintptr_t)object >> REF_SHIFT);
}

static inline Class *object_class(const Object *object) {
    return (Class *)(uintptr_t)object->class_bits;
}

// A null object makes the offset an absolute address, as Unsafe has it.
static inline void *object_at(const Object *object, size_t offset) {
    return (void *)((uintptr_t)object + offset);
}

// A primitive field or the elements of a primitive array.
#define FIELD(Type, object, offset) (*(Type *)object_at(object, offset))
#define ELEMENTS(Type, array) ((Type *)object_at(array, ARRAY_HEADER))

static inline uint8_t *card_of(const void *address) {
    return (uint8_t *)(CARD_TABLE_START + ((uintptr_t)address >> CARD_SHIFT));
}

// The invariant: an old slot that points to a young object lies in a dirty card.
static inline void card_dirty(const void *slot) {
    __atomic_store_n(card_of(slot), 1, __ATOMIC_RELAXED);
}

static inline Object *ref_load(const Object *object, size_t offset) {
    return ref_decode(__atomic_load_n((Ref *)object_at(object, offset), __ATOMIC_SEQ_CST));
}

// While G1 marks, the invariant is that whatever was reachable when marking began gets marked. So a reference
// is reported before it is overwritten, and when it is read from a weak place.
extern bool snapshot_active;
void snapshot_report(Object *object);

static inline Object *snapshot_keep(Object *object) {
    if (__builtin_expect(snapshot_active, false) && object) snapshot_report(object);
    return object;
}

static inline void ref_store(Object *object, size_t offset, const Object *value) {
    Ref *slot = object_at(object, offset);
    if (__builtin_expect(snapshot_active, false)) snapshot_keep(ref_load(object, offset));
    __atomic_store_n(slot, ref_encode(value), __ATOMIC_RELEASE);
    card_dirty(slot);
}

// Returns what the slot held.
static inline Object *ref_compare_exchange(Object *object, size_t offset, const Object *expected,
                                           const Object *value) {
    Ref *slot = object_at(object, offset), found = ref_encode(expected);
    __atomic_compare_exchange_n(slot, &found, ref_encode(value), false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    card_dirty(slot);
    return snapshot_keep(ref_decode(found));
}

static inline size_t element_offset(size_t index) {
    return ARRAY_HEADER + index * sizeof(Ref);
}

static inline Object *element_load(const Object *array, size_t index) {
    return ref_load(array, element_offset(index));
}

static inline void element_store(Object *array, size_t index, const Object *value) {
    ref_store(array, element_offset(index), value);
}

// A field or an element of any type, named by its letter.
Value value_load(const Object *object, size_t offset, char type);
void value_store(Object *object, size_t offset, char type, Value value);
void value_store_volatile(Object *object, size_t offset, char type, Value value);
// Copies elements that are known to be in range and of a fitting type.
void array_copy(Object *to, int32_t to_index, const Object *from, int32_t from_index, int32_t count);
// Copies references into an object that others may see. The ranges may overlap.
void object_copy_range(Object *to, size_t to_offset, const Object *from, size_t from_offset, size_t size);

// `size` bytes of zeros under a header.
Object *object_allocate(Thread *thread, const Class *class, size_t size);
// An instance of an initialized class, before its constructor.
Object *object_new(Thread *thread, const Class *class);
// Returns the object, which may have moved.
Object *object_register_finalizer(Thread *thread, Object *object);
Object *object_clone(Thread *thread, Handle original);
Object *array_new(Thread *thread, const Class *array_class, int64_t length);
Object *array_new_of(Thread *thread, Class *element, int64_t length);
Object *array_new_nested(Thread *thread, const Class *array_class, const int32_t *lengths,
                         unsigned dimensions);
// A byte[] with a copy of memory outside the heap. NULL memory gives null.
Object *array_of_bytes(Thread *thread, const void *bytes, size_t length);
// Never collects.
int32_t object_hash(Thread *thread, Object *object);

Object *box_new(Thread *thread, char type, Value value);
// The type in a box, or 0 if the object is none.
char box_open(const Object *box, Value *value);
// A widening primitive conversion; false if there is none.
bool value_widen(Value *value, char from, char to);
