// Library methods that are hot in most programs, done in C. Each handles only the case that cannot throw.
#include "vm/interp/steps.h"

#include "vm/runtime/strings.h"

#include <math.h>
#include <string.h>

#define INTRINSIC(name)                                                                                      \
    static bool name(__attribute__((unused)) Thread *thread, __attribute__((unused)) const Value *args,      \
                     __attribute__((unused)) Value *result)

// One that always applies.
#define PURE(name, value)                                                                                    \
    INTRINSIC(name) {                                                                                        \
        *result = (value);                                                                                   \
        return true;                                                                                         \
    }

PURE(same_bits, args[0])
PURE(smaller_int, of_int(MIN(args[0].i, args[1].i)))
PURE(larger_int, of_int(MAX(args[0].i, args[1].i)))
PURE(smaller_long, of_int(MIN(args[0].j, args[2].j)))
PURE(larger_long, of_int(MAX(args[0].j, args[2].j)))
PURE(absolute_double, of_double(fabs(args[0].d)))
PURE(square_root, of_double(sqrt(args[0].d)))
PURE(sine, of_double(sin(args[0].d)))
PURE(cosine, of_double(cos(args[0].d)))
PURE(logarithm, of_double(log(args[0].d)))
PURE(exponential, of_double(exp(args[0].d)))
PURE(floor_of, of_double(floor(args[0].d)))
PURE(ceiling_of, of_double(ceil(args[0].d)))
PURE(int_bit_count, of_int(__builtin_popcount((uint32_t)args[0].i)))
PURE(long_bit_count, of_int(__builtin_popcountll((uint64_t)args[0].j)))
PURE(int_leading_zeros, of_int(args[0].i ? __builtin_clz((uint32_t)args[0].i) : 32))
PURE(long_leading_zeros, of_int(args[0].j ? __builtin_clzll((uint64_t)args[0].j) : 64))
PURE(int_trailing_zeros, of_int(args[0].i ? __builtin_ctz((uint32_t)args[0].i) : 32))
PURE(long_trailing_zeros, of_int(args[0].j ? __builtin_ctzll((uint64_t)args[0].j) : 64))
PURE(get_class, of_ref(object_class(args[0].ref)->mirror))
PURE(current_thread, of_ref(thread->current))
PURE(is_instance, of_int(object_is(args[1].ref, mirror_class(args[0].ref))))
PURE(length_of_string, of_int(string_length(args[0].ref)))
PURE(strings_equal, of_int(object_is(args[1].ref, known.String) && string_equals(args[0].ref, args[1].ref)))
PURE(unsafe_get_reference, of_ref(snapshot_keep(ref_load(history_use(args[1].ref), (size_t)args[2].j))))
PURE(unsafe_swap_reference, of_int(ref_compare_exchange(history_use(args[1].ref), (size_t)args[2].j,
                                                        args[4].ref, args[5].ref) == args[4].ref))
PURE(unsafe_swap_int,
     of_int(__sync_bool_compare_and_swap(&FIELD(int32_t, history_use(args[1].ref), (size_t)args[2].j),
                                         args[4].i, args[5].i)))
PURE(unsafe_swap_long,
     of_int(__sync_bool_compare_and_swap(&FIELD(int64_t, history_use(args[1].ref), (size_t)args[2].j),
                                         args[4].j, args[6].j)))

// C and Java disagree on 1 to a power that is not finite.
INTRINSIC(power) {
    if (!isfinite(args[2].d)) return false;
    *result = of_double(pow(args[0].d, args[2].d));
    return true;
}

INTRINSIC(require_non_null) {
    if (!args[0].ref) return false;
    *result = args[0];
    return true;
}

static bool is_index(int32_t index, int32_t length) {
    return index >= 0 && index < length;
}

static bool is_range(int32_t start, int32_t count, int32_t length) {
    return start >= 0 && count >= 0 && start <= length - count;
}

INTRINSIC(check_index) {
    if (!is_index(args[0].i, args[1].i)) return false;
    *result = args[0];
    return true;
}

INTRINSIC(char_at) {
    if (!is_index(args[1].i, string_length(args[0].ref))) return false;
    *result = of_int(string_char(args[0].ref, (size_t)args[1].i));
    return true;
}

// A hash of zero is left to the method, which has a flag to remember it by.
INTRINSIC(hash_of_string) {
    int32_t *cached = &FIELD(int32_t, args[0].ref, offsets.String_hash),
            hash = __atomic_load_n(cached, __ATOMIC_RELAXED);
    if (!hash) {
        if (!(hash = string_hash(args[0].ref))) return false;
        __atomic_store_n(cached, hash, __ATOMIC_RELAXED);
    }
    *result = of_int(hash);
    return true;
}

INTRINSIC(latin1_compare) {
    const Object *left = history_use(args[0].ref), *right = history_use(args[1].ref);
    int32_t difference = 0;
    for (int32_t i = 0; !difference && i < MIN(left->length, right->length); i++)
        difference = ELEMENTS(uint8_t, left)[i] - ELEMENTS(uint8_t, right)[i];
    *result = of_int(difference ? difference : left->length - right->length);
    return true;
}

INTRINSIC(latin1_index_of_char) {
    const Object *array = history_use(args[0].ref);
    if ((uint32_t)args[1].i > UINT8_MAX || !is_index(args[2].i, array->length)) return false;
    const char *start = ELEMENTS(char, array),
               *found = memchr(start + args[2].i, args[1].i, (size_t)(array->length - args[2].i));
    *result = of_int(found ? found - start : -1);
    return true;
}

INTRINSIC(latin1_inflate) {
    const Object *from = history_use(args[0].ref), *to = history_use(args[2].ref);
    if (!from || !to || !is_range(args[1].i, args[4].i, from->length) ||
        !is_range(args[3].i, args[4].i, to->length))
        return false;
    for (int32_t i = 0; i < args[4].i; i++)
        ELEMENTS(uint16_t, to)[args[3].i + i] = ELEMENTS(uint8_t, from)[args[1].i + i];
    return true;
}

INTRINSIC(has_negatives) {
    const Object *array = history_use(args[0].ref);
    if (!array || !is_range(args[1].i, args[2].i, array->length)) return false;
    uint8_t bits = 0;
    for (int32_t i = 0; i < args[2].i; i++) bits |= ELEMENTS(uint8_t, array)[args[1].i + i];
    *result = of_int(bits >> 7);
    return true;
}

INTRINSIC(copy_array) {
    Object *from = args[0].ref, *to = args[2].ref;
    if (!from || !to) return false;
    const Class *class = object_class(to);
    if (!class_is_array(class) || !object_is(from, class) || !is_range(args[1].i, args[4].i, from->length) ||
        !is_range(args[3].i, args[4].i, to->length))
        return false;
    array_copy(to, args[3].i, from, args[1].i, args[4].i);
    return true;
}

INTRINSIC(fill_bytes) {
    if (!args[0].ref) return false;
    memset(ELEMENTS(char, history_use(args[0].ref)), args[1].i, (size_t)args[0].ref->length);
    return true;
}

// The key is the class, the name and the descriptor.
static const struct {
    const char *key;
    Intrinsic *function;
} INTRINSICS[] = {
    {"java/lang/Object.getClass()Ljava/lang/Class;", get_class},
    {"java/lang/Class.isInstance(Ljava/lang/Object;)Z", is_instance},
    {"java/lang/Thread.currentThread()Ljava/lang/Thread;", current_thread},
    {"java/lang/System.arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V", copy_array},
    {"java/lang/Math.min(II)I", smaller_int},
    {"java/lang/Math.max(II)I", larger_int},
    {"java/lang/Math.min(JJ)J", smaller_long},
    {"java/lang/Math.max(JJ)J", larger_long},
    {"java/lang/Math.abs(D)D", absolute_double},
    {"java/lang/Math.sqrt(D)D", square_root},
    {"java/lang/Math.sin(D)D", sine},
    {"java/lang/Math.cos(D)D", cosine},
    {"java/lang/Math.log(D)D", logarithm},
    {"java/lang/Math.exp(D)D", exponential},
    {"java/lang/Math.pow(DD)D", power},
    {"java/lang/Math.floor(D)D", floor_of},
    {"java/lang/Math.ceil(D)D", ceiling_of},
    {"java/lang/Integer.bitCount(I)I", int_bit_count},
    {"java/lang/Integer.numberOfLeadingZeros(I)I", int_leading_zeros},
    {"java/lang/Integer.numberOfTrailingZeros(I)I", int_trailing_zeros},
    {"java/lang/Long.bitCount(J)I", long_bit_count},
    {"java/lang/Long.numberOfLeadingZeros(J)I", long_leading_zeros},
    {"java/lang/Long.numberOfTrailingZeros(J)I", long_trailing_zeros},
    {"java/lang/Float.floatToRawIntBits(F)I", same_bits},
    {"java/lang/Float.intBitsToFloat(I)F", same_bits},
    {"java/lang/Double.doubleToRawLongBits(D)J", same_bits},
    {"java/lang/Double.longBitsToDouble(J)D", same_bits},
    {"java/lang/String.length()I", length_of_string},
    {"java/lang/String.charAt(I)C", char_at},
    {"java/lang/String.equals(Ljava/lang/Object;)Z", strings_equal},
    {"java/lang/String.hashCode()I", hash_of_string},
    {"java/lang/StringLatin1.compareTo([B[B)I", latin1_compare},
    {"java/lang/StringLatin1.indexOf([BII)I", latin1_index_of_char},
    {"java/lang/StringLatin1.inflate([BI[CII)V", latin1_inflate},
    {"java/lang/StringCoding.hasNegatives([BII)Z", has_negatives},
    {"java/util/Arrays.fill([BB)V", fill_bytes},
    {"java/util/Objects.checkIndex(II)I", check_index},
    {"java/util/Objects.requireNonNull(Ljava/lang/Object;)Ljava/lang/Object;", require_non_null},
    {"jdk/internal/misc/Unsafe.getReferenceAcquire(Ljava/lang/Object;J)Ljava/lang/Object;",
     unsafe_get_reference},
    {"jdk/internal/misc/Unsafe.compareAndSetReference(Ljava/lang/Object;JLjava/lang/Object;Ljava/lang/"
     "Object;)Z",
     unsafe_swap_reference},
    {"jdk/internal/misc/Unsafe.compareAndSetInt(Ljava/lang/Object;JII)Z", unsafe_swap_int},
    {"jdk/internal/misc/Unsafe.compareAndSetLong(Ljava/lang/Object;JJJ)Z", unsafe_swap_long},
};

// The text after `prefix`, or NULL.
static const char *after(const char *text, const char *prefix) {
    while (text && *prefix) text = *text == *prefix++ ? text + 1 : NULL;
    return text;
}

Intrinsic *intrinsic_find(const Method *method) {
    for (size_t i = 0; i < COUNT_OF(INTRINSICS); i++) {
        const char *rest = after(after(after(INTRINSICS[i].key, method->owner->name), "."), method->name);
        if (rest && strcmp(rest, method->descriptor) == 0) return INTRINSICS[i].function;
    }
    return NULL;
}
