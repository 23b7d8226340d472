// Reading attributes, on demand, from a file that has been parsed.
#include "vm/classfile/classfile.h"

#include "base/memory.h"

Bytes classfile_take_attributes(Bytes *bytes) {
    Bytes table = *bytes;
    for (unsigned count = bytes_u2(bytes); count && !bytes->overrun; count--) {
        bytes_u2(bytes);
        bytes_take(bytes, bytes_u4(bytes));
    }
    table.left -= bytes->left;
    return table;
}

// Advances a table, whose count has been read, past the next attribute with this name.
static Bytes next_attribute(const ClassFile *file, Bytes *table, const char *name) {
    while (table->left) {
        unsigned index = bytes_u2(table);
        Bytes body = bytes_take(table, bytes_u4(table));
        if (classfile_utf8_is(file, index, name)) return body;
    }
    return (Bytes){0};
}

Bytes classfile_attribute(const ClassFile *file, Bytes attributes, const char *name) {
    bytes_u2(&attributes);
    return next_attribute(file, &attributes, name);
}

Symbol classfile_text_attribute(const ClassFile *file, Bytes attributes, const char *name) {
    Bytes body = classfile_attribute(file, attributes, name);
    unsigned index = bytes_u2(&body);
    return classfile_tag(file, index) == CONSTANT_UTF8 ? classfile_utf8(file, index) : NULL;
}

static void skip_elements(Bytes *bytes, bool named) {
    for (unsigned count = bytes_u2(bytes); count && !bytes->overrun; count--) {
        if (named) bytes_u2(bytes);
        uint8_t tag = bytes_u1(bytes);
        if (tag != '[') bytes_take(bytes, tag == 'e' ? 4 : 2);
        if (tag == '[' || tag == '@') skip_elements(bytes, tag == '@');
    }
}

Bytes classfile_annotation(const ClassFile *file, Bytes attributes, const char *descriptor) {
    Bytes body = classfile_attribute(file, attributes, "RuntimeVisibleAnnotations");
    for (unsigned count = bytes_u2(&body); count; count--) {
        if (classfile_utf8_is(file, bytes_u2(&body), descriptor)) return body;
        skip_elements(&body, true);
    }
    return (Bytes){0};
}

Bytes classfile_bootstrap_method(const ClassFile *file, unsigned index) {
    Bytes body = classfile_attribute(file, file->attributes, "BootstrapMethods");
    bytes_u2(&body);
    while (index--) {
        bytes_u2(&body);
        bytes_take(&body, (size_t)bytes_u2(&body) * 2);
    }
    return body;
}

// No byte of the code or of a stack map frame adds more than two slots.
unsigned bytecode_deepest_stack(const Bytecode *code) {
    return (unsigned)MIN(code->max_stack, 2 * (code->length + code->attributes.left));
}

Handler bytecode_handler(const Bytecode *code, unsigned index) {
    const uint8_t *at = code->handlers + (size_t)index * 8;
    return (Handler){be16(at), be16(at + 2), be16(at + 4), be16(at + 6)};
}

int bytecode_line(const ClassFile *file, const Bytecode *code, unsigned bci) {
    int line = -1;
    unsigned nearest = 0;
    Bytes attributes = code->attributes, table;
    bytes_u2(&attributes);
    while ((table = next_attribute(file, &attributes, "LineNumberTable")).at)
        for (unsigned count = bytes_u2(&table); count; count--) {
            unsigned start = bytes_u2(&table), number = bytes_u2(&table);
            if (start == bci) return (int)number;
            if (start < bci && start >= nearest) nearest = start, line = (int)number;
        }
    return line;
}

Symbol bytecode_local_name(const ClassFile *file, const Bytecode *code, unsigned local, unsigned bci) {
    Bytes table = classfile_attribute(file, code->attributes, "LocalVariableTable");
    for (unsigned count = bytes_u2(&table); count; count--) {
        const uint8_t *row = bytes_take(&table, 10).at;
        if (row && be16(row + 8) == local && bci >= be16(row) && bci <= (unsigned)be16(row) + be16(row + 2))
            return classfile_utf8(file, be16(row + 4));
    }
    return NULL;
}

Bytes classfile_inner_classes(const ClassFile *file) {
    Bytes table = classfile_attribute(file, file->attributes, "InnerClasses");
    bytes_u2(&table);
    return table;
}

bool classfile_next_inner_class(Bytes *table, InnerClass *row) {
    const uint8_t *at = bytes_take(table, 8).at;
    if (at) *row = (InnerClass){be16(at), be16(at + 2), be16(at + 4), be16(at + 6)};
    return at;
}

bool classfile_own_inner_class(const ClassFile *file, InnerClass *row) {
    for (Bytes table = classfile_inner_classes(file); classfile_next_inner_class(&table, row);)
        if (classfile_utf8_is(file, file->constants[row->inner].first, file->name)) return true;
    return false;
}
