#include "vm/classfile/classfile.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { FEW_MEMBERS = 64 };

unsigned classfile_newest_version = 61;

typedef struct {
    ClassFile *file;
    Bytes bytes;
    const char *label;
    Pool *pool;
    Refusal *refusal;
} Parser;

bool refuse(Refusal *refusal, const char *exception, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    refusal->exception = exception;
    vsnprintf(refusal->message, sizeof refusal->message, format, arguments);
    va_end(arguments);
    return false;
}

static bool malformed(Parser *parser, const char *problem, unsigned value) {
    if (parser->bytes.overrun) return refuse(parser->refusal, "ClassFormatError", "Truncated class file");
    return refuse(parser->refusal, "ClassFormatError", "%s %u in class file %s", problem, value,
                  parser->label);
}

static bool parse_version(Parser *parser) {
    uint32_t magic = bytes_u4(&parser->bytes);
    unsigned minor = bytes_u2(&parser->bytes), major = bytes_u2(&parser->bytes);
    if (magic != 0xcafebabe || parser->bytes.overrun)
        return malformed(parser, "Incompatible magic value", magic);
    parser->file->major = (uint16_t)major;
    parser->file->minor = (uint16_t)minor;
    if (major > classfile_newest_version)
        return refuse(
            parser->refusal, "UnsupportedClassVersionError",
            "%s has been compiled by a more recent version of the Java Runtime (class file version "
            "%u.%u), this version of the Java Runtime only recognizes class file versions up to %u.0",
            parser->label, major, minor, classfile_newest_version);
    bool preview = major >= 56 && minor == CLASSFILE_PREVIEW_MINOR;
    if (preview && major != classfile_newest_version)
        return refuse(
            parser->refusal, "UnsupportedClassVersionError",
            "%s (class file version %u.%u) was compiled with preview features that are unsupported. This "
            "version of the Java Runtime only recognizes preview features for class file version %u.%u",
            parser->label, major, minor, classfile_newest_version, minor);
    if (major < 45 || (major >= 56 && minor != 0 && !preview))
        return refuse(parser->refusal, "UnsupportedClassVersionError",
                      "%s (class file version %u.%u) has an invalid version", parser->label, major, minor);
    return true;
}

// Every item takes a byte at least, so a count past the rest of the file is an overrun and claims no memory.
static uint16_t read_count(Bytes *bytes) {
    uint16_t count = bytes_u2(bytes);
    if (count <= bytes->left) return count;
    bytes_take(bytes, count);
    return 0;
}

static bool parse_constants(Parser *parser) {
    ClassFile *file = parser->file;
    Bytes *bytes = &parser->bytes;
    file->constant_count = read_count(bytes);
    file->constants = pool_new(parser->pool, file->constant_count, sizeof(Constant));
    for (unsigned i = 1; i < file->constant_count; i++) {
        Constant *constant = &file->constants[i];
        switch (constant->tag = bytes_u1(bytes)) {
        case CONSTANT_UTF8:
            constant->first = bytes_u2(bytes);
            constant->text = (const char *)bytes_take(bytes, constant->first).at;
            break;
        case CONSTANT_INTEGER:
        case CONSTANT_FLOAT: constant->bits = (int32_t)bytes_u4(bytes); break;
        case CONSTANT_LONG:
        case CONSTANT_DOUBLE:
            constant->bits = (int64_t)((uint64_t)bytes_u4(bytes) << 32);
            constant->bits |= bytes_u4(bytes);
            if (++i == file->constant_count) return malformed(parser, "Invalid constant pool entry", i - 1);
            break;
        case CONSTANT_CLASS:
        case CONSTANT_STRING:
        case CONSTANT_METHOD_TYPE: constant->first = bytes_u2(bytes); break;
        case CONSTANT_METHOD_HANDLE:
            constant->first = bytes_u1(bytes);
            constant->second = bytes_u2(bytes);
            break;
        case CONSTANT_FIELD:
        case CONSTANT_METHOD:
        case CONSTANT_INTERFACE_METHOD:
        case CONSTANT_NAME_AND_TYPE:
        case CONSTANT_DYNAMIC:
        case CONSTANT_INVOKE_DYNAMIC:
            constant->first = bytes_u2(bytes);
            constant->second = bytes_u2(bytes);
            break;
        default: return malformed(parser, "Unknown constant tag", constant->tag);
        }
    }
    return !bytes->overrun || malformed(parser, "", 0);
}

static bool parse_code(Parser *parser, Member *method) {
    Bytes body = classfile_attribute(parser->file, method->attributes, "Code");
    if (!body.at) return true;
    Bytecode *code = &method->code;
    code->max_stack = bytes_u2(&body);
    code->max_locals = bytes_u2(&body);
    code->length = bytes_u4(&body);
    if (code->length == 0 || code->length > UINT16_MAX)
        return malformed(parser, "Invalid method Code length", code->length);
    code->bytes = bytes_take(&body, code->length).at;
    code->handler_count = bytes_u2(&body);
    code->handlers = bytes_take(&body, (size_t)code->handler_count * 8).at;
    code->attributes = classfile_take_attributes(&body);
    return (!body.overrun && !body.left) || malformed(parser, "Wrong size of Code with length", code->length);
}

static bool parse_members(Parser *parser, Member **members, uint16_t *count) {
    *count = read_count(&parser->bytes);
    *members = pool_new(parser->pool, *count, sizeof(Member));
    for (unsigned i = 0; i < *count; i++) {
        Member *member = &(*members)[i];
        member->flags = bytes_u2(&parser->bytes);
        Symbol *texts[] = {&member->name, &member->descriptor};
        for (size_t t = 0; t < 2; t++) {
            unsigned index = bytes_u2(&parser->bytes);
            if (classfile_tag(parser->file, index) != CONSTANT_UTF8)
                return malformed(parser, "Invalid constant pool index", index);
            *texts[t] = classfile_utf8(parser->file, index);
        }
        member->attributes = classfile_take_attributes(&parser->bytes);
        if (members == &parser->file->methods && !parse_code(parser, member)) return false;
    }
    return true;
}

static int compare_members(const void *left, const void *right) {
    const Member *a = *(const Member *const *)left, *b = *(const Member *const *)right;
    return a->name != b->name ? COMPARE((uintptr_t)a->name, (uintptr_t)b->name)
                              : COMPARE((uintptr_t)a->descriptor, (uintptr_t)b->descriptor);
}

static const Member **sort_members(Pool *pool, const Member *members, size_t count) {
    if (count <= FEW_MEMBERS) return NULL;
    const Member **sorted = pool_new(pool, count, sizeof(Member *));
    for (size_t i = 0; i < count; i++) sorted[i] = &members[i];
    qsort(sorted, count, sizeof(Member *), compare_members);
    return sorted;
}

bool classfile_parse(ClassFile *file, Bytes bytes, const char *label, Pool *pool, Refusal *refusal) {
    Parser parser = {file, bytes, label, pool, refusal};
    if (!parse_version(&parser) || !parse_constants(&parser)) return false;
    file->flags = bytes_u2(&parser.bytes);
    file->this_class = bytes_u2(&parser.bytes);
    if (classfile_tag(file, file->this_class) != CONSTANT_CLASS ||
        classfile_tag(file, file->constants[file->this_class].first) != CONSTANT_UTF8)
        return malformed(&parser, "Invalid this class index", file->this_class);
    file->name = classfile_class_name(file, file->this_class);
    file->super_class = bytes_u2(&parser.bytes);
    file->interface_count = bytes_u2(&parser.bytes);
    file->interfaces = bytes_take(&parser.bytes, (size_t)file->interface_count * 2).at;
    if (!parse_members(&parser, &file->fields, &file->field_count) ||
        !parse_members(&parser, &file->methods, &file->method_count))
        return false;
    file->sorted_fields = sort_members(pool, file->fields, file->field_count);
    file->sorted_methods = sort_members(pool, file->methods, file->method_count);
    file->size = bytes.left;
    file->attributes = classfile_take_attributes(&parser.bytes);
    if (parser.bytes.overrun) return malformed(&parser, "", 0);
    return !parser.bytes.left ||
           refuse(refusal, "ClassFormatError", "Extra bytes at the end of class file %s", label);
}

uint64_t classfile_effort_limit(const ClassFile *file) {
    enum { EFFORT_PER_BYTE = 512, LEAST_SIZE = 16 << 10 };
    return (uint64_t)EFFORT_PER_BYTE * MAX(file->size, LEAST_SIZE);
}

static const Member *find_member(const Member *members, const Member **sorted, size_t count, Symbol name,
                                 Symbol descriptor) {
    if (sorted && descriptor) {
        const Member *key = &(Member){.name = name, .descriptor = descriptor};
        const Member *const *found = bsearch(&key, sorted, count, sizeof(Member *), compare_members);
        return found ? *found : NULL;
    }
    for (size_t i = 0; i < count; i++)
        if (members[i].name == name && (!descriptor || members[i].descriptor == descriptor))
            return &members[i];
    return NULL;
}

const Member *classfile_field(const ClassFile *file, Symbol name, Symbol descriptor) {
    return find_member(file->fields, file->sorted_fields, file->field_count, name, descriptor);
}

const Member *classfile_method(const ClassFile *file, Symbol name, Symbol descriptor) {
    return find_member(file->methods, file->sorted_methods, file->method_count, name, descriptor);
}

Symbol classfile_utf8(const ClassFile *file, unsigned index) {
    Constant *constant = &file->constants[index];
    Symbol text = __atomic_load_n(&constant->resolved, __ATOMIC_ACQUIRE);
    if (!text) {
        text = symbol_of(constant->text, constant->first);
        __atomic_store_n(&constant->resolved, text, __ATOMIC_RELEASE);
    }
    return text;
}

Symbol classfile_class_name(const ClassFile *file, unsigned index) {
    return classfile_utf8(file, file->constants[index].first);
}

Symbol classfile_member_name(const ClassFile *file, unsigned index) {
    return classfile_utf8(file, file->constants[file->constants[index].second].first);
}

Symbol classfile_member_descriptor(const ClassFile *file, unsigned index) {
    return classfile_utf8(file, file->constants[file->constants[index].second].second);
}

bool classfile_utf8_is(const ClassFile *file, unsigned index, const char *text) {
    if (classfile_tag(file, index) != CONSTANT_UTF8) return false;
    const Constant *constant = &file->constants[index];
    return constant->first == strlen(text) && memcmp(constant->text, text, constant->first) == 0;
}
