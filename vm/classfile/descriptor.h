// Type descriptors and class names. A type is named by its descriptor's letter, with 'L' for arrays too.
// The functions here take well-formed text; format.c is what checks it.
#pragma once

#include "vm/classfile/symbol.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char letter;
    uint8_t size, array_code; // The code is newarray's operand, and HPROF's type as well.
    const char *name, *box;
} Primitive;

enum { PRIMITIVE_COUNT = 9 }; // With void, which comes last.
extern const Primitive PRIMITIVES[PRIMITIVE_COUNT];

// NULL for a letter or a code that names no primitive type.
const Primitive *primitive_of(char letter);
const Primitive *primitive_of_array_code(unsigned code);

static inline char descriptor_type(const char *descriptor) {
    return *descriptor == '[' ? 'L' : *descriptor;
}

static inline unsigned type_slots(char type) {
    return type == 'J' || type == 'D' ? 2 : type != 'V';
}

// Bytes in a field or an array element.
unsigned type_size(char type);

// The text after the field descriptor that starts at `descriptor`.
const char *descriptor_skip(const char *descriptor);
const char *descriptor_result(const char *method_descriptor);
unsigned descriptor_parameter_slots(const char *method_descriptor);
unsigned descriptor_parameter_count(const char *method_descriptor);
// The class that a reference descriptor names: "java/lang/String" or "[I".
Symbol descriptor_class_name(const char *descriptor);
Symbol descriptor_array_name(Symbol element_class_name);

#define FOR_EACH_PARAMETER(parameter, descriptor)                                                            \
    for (const char *(parameter) = (descriptor) + 1; *(parameter) != ')';                                    \
         (parameter) = descriptor_skip(parameter))

// Text for messages, returned by value and cut if it is very long.
typedef struct {
    char text[512];
} Name;

// "java.lang.String" and "[Ljava.lang.String;", as Class.getName spells them.
Name name_dotted(const char *class_name);
// "int, java.lang.String"
Name name_of_parameters(const char *method_descriptor);
// "void com.acme.Shop.sell(int, java.lang.String)"; a NULL class is left out.
Name name_of_method(const char *class_name, const char *name, const char *descriptor);
void name_append(Name *name, const char *format, ...) __attribute__((format(printf, 2, 3)));
