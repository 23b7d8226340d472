#include "vm/runtime/object.h"

#include "vm/gc/heap.h"
#include "vm/gc/history.h"
#include "vm/interp/interp.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"

#include <inttypes.h>
#include <string.h>

Value value_load(const Object *object, size_t offset, char type) {
    switch (type) {
    case 'L': return of_ref(ref_load(object, offset));
    case 'Z': return of_int(FIELD(uint8_t, object, offset) != 0);
    case 'B': return of_int(FIELD(int8_t, object, offset));
    case 'C': return of_int(FIELD(uint16_t, object, offset));
    case 'S': return of_int(FIELD(int16_t, object, offset));
    case 'I':
    case 'F': return of_int(FIELD(int32_t, object, offset));
    default: return of_int(FIELD(int64_t, object, offset));
    }
}

void value_store(Object *object, size_t offset, char type, Value value) {
    switch (type) {
    case 'L': ref_store(object, offset, value.ref); break;
    case 'Z': FIELD(int8_t, object, offset) = (int8_t)(value.i & 1); break;
    case 'B': FIELD(int8_t, object, offset) = (int8_t)value.i; break;
    case 'C':
    case 'S': FIELD(int16_t, object, offset) = (int16_t)value.i; break;
    case 'I':
    case 'F': FIELD(int32_t, object, offset) = value.i; break;
    default: FIELD(int64_t, object, offset) = value.j;
    }
}

void value_store_volatile(Object *object, size_t offset, char type, Value value) {
    void *at = object_at(object, offset);
    switch (type) {
    case 'L':
        snapshot_keep(ref_decode(__atomic_exchange_n((Ref *)at, ref_encode(value.ref), __ATOMIC_SEQ_CST)));
        card_dirty(at);
        break;
    case 'Z':
    case 'B': __atomic_store_n((int8_t *)at, (int8_t)value.i, __ATOMIC_SEQ_CST); break;
    case 'C':
    case 'S': __atomic_store_n((int16_t *)at, (int16_t)value.i, __ATOMIC_SEQ_CST); break;
    case 'I':
    case 'F': __atomic_store_n((int32_t *)at, value.i, __ATOMIC_SEQ_CST); break;
    default: __atomic_store_n((int64_t *)at, value.j, __ATOMIC_SEQ_CST);
    }
}

// Not memmove, which may go byte by byte: another thread, or the marker, must never see half of a reference.
__attribute__((no_sanitize_thread)) static void copy_words(Ref *target, const Ref *source, size_t count) {
    typedef Ref Four __attribute__((vector_size(4 * sizeof(Ref)), aligned(sizeof(Ref))));
    if (target < source || target >= source + count) {
        size_t i = 0;
        for (; i + 4 <= count; i += 4) *(volatile Four *)(target + i) = *(const Four *)(source + i);
        for (; i < count; i++) *(volatile Ref *)(target + i) = source[i];
    } else {
        for (; count >= 4; count -= 4)
            *(volatile Four *)(target + count - 4) = *(const Four *)(source + count - 4);
        while (count--) *(volatile Ref *)(target + count) = source[count];
    }
}

static void dirty_range(const Object *object, size_t offset, size_t size) {
    for (size_t at = 0; at < size; at += 1 << CARD_SHIFT) card_dirty(object_at(object, offset + at));
    card_dirty(object_at(object, offset + size - 1));
}

void object_copy_range(Object *to, size_t to_offset, const Object *from, size_t from_offset, size_t size) {
    if (!size) return;
    for (size_t at = 0; snapshot_active && at < size; at += sizeof(Ref))
        snapshot_keep(ref_load(to, to_offset + at));
    copy_words(object_at(to, to_offset), object_at(from, from_offset), size / sizeof(Ref));
    dirty_range(to, to_offset, size);
}

void array_copy(Object *to, int32_t to_index, const Object *from, int32_t from_index, int32_t count) {
    history_use(from);
    history_use(to);
    const Class *class = object_class(to);
    size_t to_offset = ARRAY_HEADER + ((size_t)to_index << class->element_shift);
    size_t from_offset = ARRAY_HEADER + ((size_t)from_index << class->element_shift),
           size = (size_t)count << class->element_shift;
    if (class->shape == SHAPE_REF_ARRAY)
        object_copy_range(to, to_offset, from, from_offset, size);
    else
        memmove(object_at(to, to_offset), object_at(from, from_offset), size);
}

static Object *allocate(Thread *thread, const Class *class, size_t size, int32_t length) {
    Object *object = heap_allocate_quickly(thread, size);
    if (!object && !(object = heap_allocate(thread, size))) return NULL;
    object->class_bits = (uint32_t)(uintptr_t) class;
    object->length = length;
    return object;
}

Object *object_allocate(Thread *thread, const Class *class, size_t size) {
    return allocate(thread, class, size, 0);
}

Object *object_register_finalizer(Thread *thread, Object *object) {
    Handle kept = handle_new(thread, object);
    CALL(thread, known.Finalizer, "register", NULL, of_ref(object));
    object = handle_close(thread, kept);
    return thread->exception ? NULL : object;
}

Object *object_new(Thread *thread, const Class *class) {
    return allocate(thread, class, class->instance_size, 0);
}

Object *object_clone(Thread *thread, Handle original) {
    const Class *class = object_class(*original);
    size_t size = object_size(*original);
    Object *copy = allocate(thread, class, size, (*original)->length);
    if (!copy) return NULL;
    if (class->shape == SHAPE_PRIMITIVE_ARRAY)
        memcpy(ELEMENTS(char, copy), ELEMENTS(char, *original), size - ARRAY_HEADER);
    else
        copy_words(object_at(copy, OBJECT_HEADER), object_at(*original, OBJECT_HEADER),
                   (size - OBJECT_HEADER) / sizeof(Ref));
    if (class->shape != SHAPE_PRIMITIVE_ARRAY) dirty_range(copy, 0, size);
    return class->finalizable ? object_register_finalizer(thread, copy) : copy;
}

Object *array_new(Thread *thread, const Class *array_class, int64_t length) {
    if (length < 0) return THROW_NULL(thread, "NegativeArraySizeException", "%" PRId64, length);
    size_t size = array_size(array_class, (size_t)length);
    if (length <= ARRAY_MAX_LENGTH) return allocate(thread, array_class, size, (int32_t)length);
    throw_out_of_memory(thread, AREA_ARRAY_SIZE, size);
    return NULL;
}

Object *array_new_of(Thread *thread, Class *element, int64_t length) {
    const Class *class = class_array_of(thread, element);
    return class ? array_new(thread, class, length) : NULL;
}

Object *array_new_nested(Thread *thread, const Class *array_class, const int32_t *lengths,
                         unsigned dimensions) {
    for (unsigned i = 0; i < dimensions; i++)
        if (lengths[i] < 0) return array_new(thread, array_class, lengths[i]);
    Handle array = handle_new(thread, array_new(thread, array_class, lengths[0]));
    for (int32_t i = 0; *array && dimensions > 1 && i < lengths[0]; i++) {
        Object *row = array_new_nested(thread, array_class->element, lengths + 1, dimensions - 1);
        if (row)
            element_store(*array, (size_t)i, row);
        else
            *array = NULL;
    }
    return handle_close(thread, array);
}

Object *array_of_bytes(Thread *thread, const void *bytes, size_t length) {
    Object *array = bytes ? array_new(thread, known.bytes, (int64_t)length) : NULL;
    if (array) memcpy(ELEMENTS(char, array), bytes, length);
    return array;
}

// Each thread has its own xorshift sequence, which depends only on the order in which threads start.
static uint32_t next_hash(Thread *thread) {
    uint32_t state = thread->hash_state;
    do {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    } while (!(state >> 1));
    thread->hash_state = state;
    return state >> 1;
}

int32_t object_hash(Thread *thread, Object *object) {
    uint64_t mark = __atomic_load_n(&object->mark, __ATOMIC_RELAXED);
    while (!(mark >> MARK_HASH_SHIFT)) {
        uint64_t hashed = mark | (uint64_t)next_hash(thread) << MARK_HASH_SHIFT;
        if (__atomic_compare_exchange_n(&object->mark, &mark, hashed, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            mark = hashed;
    }
    return (int32_t)(mark >> MARK_HASH_SHIFT);
}

// A box has one instance field, at the first offset that suits its size.
static size_t box_offset(char type) {
    return round_up(OBJECT_HEADER, type_size(type));
}

Object *box_new(Thread *thread, char type, Value value) {
    Class *class = known.boxes[primitive_of(type) - PRIMITIVES];
    Object *box = class_initialize(thread, class) ? object_new(thread, class) : NULL;
    if (box) value_store(box, box_offset(type), type, value);
    return box;
}

char box_open(const Object *box, Value *value) {
    for (size_t i = 0; box && i < COUNT_OF(known.boxes); i++) {
        if (object_class(box) != known.boxes[i]) continue;
        char type = PRIMITIVES[i].letter;
        *value = value_load(box, box_offset(type), type);
        return type;
    }
    return 0;
}

bool value_widen(Value *value, char from, char to) {
    static const char ORDER[] = "BSIJFD";
    if (from == to) return true;
    if (!from) return false;
    const char *source = strchr(ORDER, from == 'C' ? 'S' : from), *target = strchr(ORDER, to);
    if (!source || !target || source >= target) return false;
    if (to == 'F') *value = of_float((float)value->j);
    if (to == 'D') *value = of_double(from == 'F' ? (double)value->f : (double)value->j);
    return true;
}
