#include "vm/classfile/descriptor.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const Primitive PRIMITIVES[PRIMITIVE_COUNT] = {
    {'Z', 1, 4, "boolean", "java/lang/Boolean"}, {'C', 2, 5, "char", "java/lang/Character"},
    {'F', 4, 6, "float", "java/lang/Float"},     {'D', 8, 7, "double", "java/lang/Double"},
    {'B', 1, 8, "byte", "java/lang/Byte"},       {'S', 2, 9, "short", "java/lang/Short"},
    {'I', 4, 10, "int", "java/lang/Integer"},    {'J', 8, 11, "long", "java/lang/Long"},
    {'V', 0, 0, "void", "java/lang/Void"},
};

const Primitive *primitive_of(char letter) {
    for (size_t i = 0; i < PRIMITIVE_COUNT; i++)
        if (PRIMITIVES[i].letter == letter) return &PRIMITIVES[i];
    return NULL;
}

const Primitive *primitive_of_array_code(unsigned code) {
    unsigned index = code - PRIMITIVES[0].array_code;
    return index < PRIMITIVE_COUNT - 1 ? &PRIMITIVES[index] : NULL;
}

unsigned type_size(char type) {
    return type == 'L' ? 4 : primitive_of(type)->size;
}

const char *descriptor_skip(const char *descriptor) {
    while (*descriptor == '[') descriptor++;
    return (*descriptor == 'L' ? strchr(descriptor, ';') : descriptor) + 1;
}

const char *descriptor_result(const char *method_descriptor) {
    // A class name may hold a parenthesis, so the parameters have to be walked.
    const char *at = method_descriptor + 1;
    while (*at != ')') at = descriptor_skip(at);
    return at + 1;
}

unsigned descriptor_parameter_slots(const char *method_descriptor) {
    unsigned slots = 0;
    FOR_EACH_PARAMETER (parameter, method_descriptor) slots += type_slots(*parameter);
    return slots;
}

unsigned descriptor_parameter_count(const char *method_descriptor) {
    unsigned count = 0;
    FOR_EACH_PARAMETER (parameter, method_descriptor) count++;
    return count;
}

Symbol descriptor_class_name(const char *descriptor) {
    size_t length = (size_t)(descriptor_skip(descriptor) - descriptor);
    return *descriptor == 'L' ? symbol_of(descriptor + 1, length - 2) : symbol_of(descriptor, length);
}

Symbol descriptor_array_name(Symbol element_class_name) {
    return symbol_format(*element_class_name == '[' ? "[%s" : "[L%s;", element_class_name);
}

void name_append(Name *name, const char *format, ...) {
    size_t used = strlen(name->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name->text + used, sizeof name->text - used, format, arguments);
    va_end(arguments);
}

Name name_dotted(const char *class_name) {
    Name name = {""};
    name_append(&name, "%s", class_name);
    for (char *at = name.text; *at; at++)
        if (*at == '/') *at = '.';
    return name;
}

// "java.lang.String[]" and "int", from a descriptor.
static Name name_of_type(const char *descriptor) {
    size_t dimensions = strspn(descriptor, "[");
    const char *element = descriptor + dimensions;
    Name name = {""};
    if (*element == 'L')
        name_append(&name, "%.*s", (int)strcspn(element + 1, ";"), element + 1);
    else
        name_append(&name, "%s", primitive_of(*element)->name);
    while (dimensions--) name_append(&name, "[]");
    return name_dotted(name.text);
}

Name name_of_parameters(const char *method_descriptor) {
    Name name = {""};
    FOR_EACH_PARAMETER (parameter, method_descriptor) {
        name_append(&name, "%s%s", *name.text ? ", " : "", name_of_type(parameter).text);
    }
    return name;
}

Name name_of_method(const char *class_name, const char *name, const char *descriptor) {
    Name text = name_of_type(descriptor_result(descriptor));
    name_append(&text, " %s%s%s(%s)", class_name ? name_dotted(class_name).text : "", class_name ? "." : "",
                name, name_of_parameters(descriptor).text);
    return text;
}
