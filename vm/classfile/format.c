// The format check (JVMS 4.8): after it, every index that the runtime follows leads to the right kind of
// constant.
#include "vm/classfile/classfile.h"

#include "base/memory.h"
#include "vm/classfile/descriptor.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_DIMENSIONS = 255 };

typedef struct {
    const ClassFile *file;
    Refusal *refusal;
    unsigned code_length; // Of the method whose attributes are being checked.
    uint64_t effort_left;
} Checker;

__attribute__((format(printf, 2, 3))) static bool illegal(const Checker *checker, const char *format, ...) {
    Name problem;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem.text, sizeof problem.text, format, arguments);
    va_end(arguments);
    return refuse(checker->refusal, "ClassFormatError", "%s in class file %s", problem.text,
                  checker->file->name);
}

// Pays for reading a text. If that is too much, the caller may fail for any reason.
static bool may_read(Checker *checker, const char *text) {
    checker->effort_left -= MIN(checker->effort_left, strlen(text));
    return checker->effort_left;
}

// Each skip function returns the text after a legal item, or NULL.
static const char *skip_binary_name(const char *at) {
    for (;; at++) {
        size_t length = strcspn(at, ".;[/");
        if (!length) return NULL;
        at += length;
        if (*at != '/') return at;
    }
}

static const char *skip_field_descriptor(const char *at) {
    size_t dimensions = strspn(at, "[");
    at += dimensions;
    if (dimensions > MAX_DIMENSIONS) return NULL;
    if (*at != 'L') return *at != 'V' && primitive_of(*at) ? at + 1 : NULL;
    at = skip_binary_name(at + 1);
    return at && *at == ';' ? at + 1 : NULL;
}

static bool is_field_descriptor(const char *descriptor) {
    const char *end = skip_field_descriptor(descriptor);
    return end && !*end;
}

bool classfile_is_class_name(const char *name) {
    const char *end = *name == '[' ? skip_field_descriptor(name) : skip_binary_name(name);
    return end && !*end;
}

bool classfile_is_method_descriptor(const char *descriptor) {
    const char *at = *descriptor == '(' ? descriptor + 1 : NULL;
    while (at && *at != ')') at = skip_field_descriptor(at);
    return at && (strcmp(at, ")V") == 0 || is_field_descriptor(at + 1)) &&
           descriptor_parameter_slots(descriptor) <= MAX_ARGUMENT_SLOTS;
}

static bool is_modified_utf8(const Constant *constant) {
    const uint8_t *at = (const uint8_t *)constant->text, *end = at + constant->first;
    while (at < end) {
        uint8_t lead = *at++;
        if (lead == 0 || lead >= 0xf0 || (lead & 0xc0) == 0x80) return false;
        for (int more = (lead >= 0xc0) + (lead >= 0xe0); more; more--)
            if (at == end || (*at++ & 0xc0) != 0x80) return false;
    }
    return true;
}

static bool check_field_signature(Checker *checker, Symbol name, Symbol descriptor) {
    if (!may_read(checker, name) || !may_read(checker, descriptor)) return false;
    if (!*name || strpbrk(name, ".;[/")) return illegal(checker, "Illegal field name \"%s\"", name);
    return is_field_descriptor(descriptor) ||
           illegal(checker, "Field \"%s\" has illegal signature \"%s\"", name, descriptor);
}

static bool check_method_signature(Checker *checker, Symbol name, Symbol descriptor) {
    if (!may_read(checker, name) || !may_read(checker, descriptor)) return false;
    bool special = strcmp(name, "<init>") == 0 || strcmp(name, "<clinit>") == 0;
    if (!special && (!*name || strpbrk(name, ".;[/<>")))
        return illegal(checker, "Illegal method name \"%s\"", name);
    return (classfile_is_method_descriptor(descriptor) &&
            (!special || *descriptor_result(descriptor) == 'V')) ||
           illegal(checker, "Method \"%s\" has illegal signature \"%s\"", name, descriptor);
}

static bool is_handle_target(const ClassFile *file, ReferenceKind kind, unsigned index) {
    ConstantTag tag = classfile_tag(file, index);
    if (kind >= REF_GET_FIELD && kind <= REF_PUT_STATIC) return tag == CONSTANT_FIELD;
    if (kind == REF_INVOKE_VIRTUAL || kind == REF_NEW_INVOKE_SPECIAL) return tag == CONSTANT_METHOD;
    if (kind == REF_INVOKE_INTERFACE) return tag == CONSTANT_INTERFACE_METHOD;
    return (kind == REF_INVOKE_STATIC || kind == REF_INVOKE_SPECIAL) &&
           (tag == CONSTANT_METHOD || (tag == CONSTANT_INTERFACE_METHOD && file->major >= 52));
}

static bool has_sound_operands(const ClassFile *file, const Constant *constant, unsigned bootstrap_methods) {
    ConstantTag first = classfile_tag(file, constant->first), second = classfile_tag(file, constant->second);
    if (constant->tag >= CONSTANT_METHOD_HANDLE &&
        file->major < (constant->tag == CONSTANT_DYNAMIC ? 55 : 51))
        return false;
    switch (constant->tag) {
    case CONSTANT_UTF8: return is_modified_utf8(constant);
    case CONSTANT_CLASS:
    case CONSTANT_STRING:
    case CONSTANT_METHOD_TYPE: return first == CONSTANT_UTF8;
    case CONSTANT_FIELD:
    case CONSTANT_METHOD:
    case CONSTANT_INTERFACE_METHOD: return first == CONSTANT_CLASS && second == CONSTANT_NAME_AND_TYPE;
    case CONSTANT_NAME_AND_TYPE: return first == CONSTANT_UTF8 && second == CONSTANT_UTF8;
    case CONSTANT_METHOD_HANDLE: return is_handle_target(file, constant->first, constant->second);
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
        return constant->first < bootstrap_methods && second == CONSTANT_NAME_AND_TYPE;
    default: return true;
    }
}

static bool check_constant_text(Checker *checker, unsigned index) {
    const ClassFile *file = checker->file;
    const Constant *constant = &file->constants[index];
    switch (constant->tag) {
    case CONSTANT_CLASS:
        return (may_read(checker, classfile_class_name(file, index)) &&
                classfile_is_class_name(classfile_class_name(file, index))) ||
               illegal(checker, "Illegal class name \"%s\"", classfile_class_name(file, index));
    case CONSTANT_METHOD_TYPE:
        return check_method_signature(checker, "type", classfile_utf8(file, constant->first));
    case CONSTANT_FIELD:
    case CONSTANT_DYNAMIC:
        return check_field_signature(checker, classfile_member_name(file, index),
                                     classfile_member_descriptor(file, index));
    case CONSTANT_METHOD:
    case CONSTANT_INTERFACE_METHOD:
    case CONSTANT_INVOKE_DYNAMIC: {
        Symbol name = classfile_member_name(file, index);
        if (strcmp(name, "<clinit>") == 0)
            return illegal(checker, "Bad method name at constant pool index %u", index);
        return check_method_signature(checker, name, classfile_member_descriptor(file, index));
    }
    case CONSTANT_METHOD_HANDLE:
        return constant->first <= REF_PUT_STATIC ||
               (*classfile_member_name(file, constant->second) == '<') ==
                   (constant->first == REF_NEW_INVOKE_SPECIAL) ||
               illegal(checker, "Bad method name at constant pool index %u", index);
    default: return true;
    }
}

static bool check_constants(Checker *checker) {
    const ClassFile *file = checker->file;
    Bytes bootstrap = classfile_attribute(file, file->attributes, "BootstrapMethods");
    unsigned bootstrap_methods = bytes_u2(&bootstrap);
    for (unsigned i = 1; i < file->constant_count; i++)
        if (!has_sound_operands(file, &file->constants[i], bootstrap_methods))
            return illegal(checker, "Invalid constant pool entry %u", i);
    for (unsigned i = 1; i < file->constant_count; i++)
        if (!check_constant_text(checker, i)) return false;
    return true;
}

// The shape of an attribute is a letter for each 16-bit item: 'u' UTF-8, 'd' a field descriptor, 'c' a class,
// 't' a name and type, 'h' a method handle, 'l' a loadable constant, 'f' a class's flags, 'p' a place in the
// code and 'n' any number. Capitals allow zero. '*' repeats the rest by a 16-bit count, '+' by an 8-bit
// count, and '@' is a nested table of attributes. A NULL shape is checked elsewhere.
static const struct {
    const char *name;
    unsigned since;
    const char *shape;
} ATTRIBUTES[] = {
    {"SourceFile", 45, "u"},
    {"Signature", 49, "u"},
    {"Exceptions", 45, "*c"},
    {"InnerClasses", 45, "*cCUf"},
    {"EnclosingMethod", 49, "cT"},
    {"BootstrapMethods", 51, "*h*l"},
    {"NestHost", 55, "c"},
    {"NestMembers", 55, "*c"},
    {"PermittedSubclasses", 61, "*c"},
    {"Record", 60, "*ud@"},
    {"MethodParameters", 45, "+nn"}, // Reflection checks the names, when it is asked for them.
    {"LineNumberTable", 45, "*pn"},
    {"LocalVariableTable", 45, "*pnudn"},
    {"Code", 45, NULL},
    {"ConstantValue", 45, NULL},
    {"StackMapTable", 50, NULL},
};

static bool are_class_flags(const ClassFile *file, unsigned flags) {
    if (flags & ACC_MODULE && file->major >= 53) return false;
    if (flags & ACC_INTERFACE)
        return !(flags & ACC_FINAL) &&
               (file->major < 50 || (flags & (ACC_ABSTRACT | ACC_SUPER | ACC_ENUM)) == ACC_ABSTRACT);
    return !(flags & ACC_ANNOTATION) && !(flags & ACC_FINAL && flags & ACC_ABSTRACT);
}

static bool is_item(Checker *checker, char letter, unsigned index) {
    const ClassFile *file = checker->file;
    ConstantTag tag = classfile_tag(file, index);
    if (letter < 'a' && index == 0) return true;
    switch (letter | 0x20) {
    case 'u': return tag == CONSTANT_UTF8;
    case 'd':
        return tag == CONSTANT_UTF8 && may_read(checker, classfile_utf8(file, index)) &&
               is_field_descriptor(classfile_utf8(file, index));
    case 'c': return tag == CONSTANT_CLASS;
    case 't': return tag == CONSTANT_NAME_AND_TYPE;
    case 'h': return tag == CONSTANT_METHOD_HANDLE;
    case 'f': return are_class_flags(file, index);
    case 'p': return index < checker->code_length;
    case 'l':
        return (tag >= CONSTANT_INTEGER && tag <= CONSTANT_STRING) ||
               (tag >= CONSTANT_METHOD_HANDLE && tag <= CONSTANT_DYNAMIC);
    default: return true;
    }
}

static bool has_shape(Checker *checker, Bytes *body, const char *shape) {
    for (; *shape; shape++) {
        if (*shape == '*' || *shape == '+') {
            for (unsigned count = *shape == '*' ? bytes_u2(body) : bytes_u1(body); count; count--)
                if (!has_shape(checker, body, shape + 1)) return false;
            break;
        }
        if (*shape == '@')
            classfile_take_attributes(body);
        else if (!is_item(checker, *shape, bytes_u2(body)))
            return false;
    }
    return !body->overrun;
}

static bool check_attributes(Checker *checker, Bytes table) {
    const ClassFile *file = checker->file;
    unsigned seen = 0;
    for (unsigned count = bytes_u2(&table); count; count--) {
        unsigned name = bytes_u2(&table);
        Bytes body = bytes_take(&table, bytes_u4(&table));
        if (classfile_tag(file, name) != CONSTANT_UTF8)
            return illegal(checker, "Invalid attribute name at %u", name);
        for (size_t i = 0; i < COUNT_OF(ATTRIBUTES); i++) {
            const char *shape = ATTRIBUTES[i].shape;
            if (file->major < ATTRIBUTES[i].since || !classfile_utf8_is(file, name, ATTRIBUTES[i].name))
                continue;
            if (shape && (!has_shape(checker, &body, shape) || body.left))
                return illegal(checker, "Malformed %s attribute", ATTRIBUTES[i].name);
            // Only the tables of places in the code may come in several parts.
            if (seen >> i & 1 && !(shape && strchr(shape, 'p')))
                return illegal(checker, "Multiple %s attributes", ATTRIBUTES[i].name);
            seen |= 1U << i;
        }
    }
    return true;
}

static bool has_one_visibility(unsigned flags) {
    return __builtin_popcount(flags & ACC_VISIBILITY) <= 1;
}

static ConstantTag constant_value_tag(Symbol descriptor) {
    switch (descriptor_type(descriptor)) {
    case 'J': return CONSTANT_LONG;
    case 'F': return CONSTANT_FLOAT;
    case 'D': return CONSTANT_DOUBLE;
    case 'L': return strcmp(descriptor, "Ljava/lang/String;") == 0 ? CONSTANT_STRING : 0;
    default: return CONSTANT_INTEGER;
    }
}

static bool check_field(Checker *checker, const Member *field) {
    const ClassFile *file = checker->file;
    unsigned flags = field->flags;
    bool legal = file->flags & ACC_INTERFACE
                     ? (flags & 0xdf) == (ACC_PUBLIC | ACC_STATIC | ACC_FINAL)
                     : has_one_visibility(flags) && !(flags & ACC_FINAL && flags & ACC_VOLATILE);
    if (!legal) return illegal(checker, "Illegal field modifiers 0x%X", flags);
    if (!check_field_signature(checker, field->name, field->descriptor)) return false;
    Bytes value = classfile_attribute(file, field->attributes, "ConstantValue");
    ConstantTag wanted = constant_value_tag(field->descriptor);
    if (value.at && flags & ACC_STATIC &&
        (value.left != 2 || !wanted || classfile_tag(file, be16(value.at)) != wanted))
        return illegal(checker, "Inconsistent constant value type");
    return check_attributes(checker, field->attributes);
}

static bool has_legal_modifiers(const ClassFile *file, const Member *method) {
    unsigned flags = method->flags;
    if (strcmp(method->name, "<clinit>") == 0)
        return file->major < 51 || (flags & ACC_STATIC && strcmp(method->descriptor, "()V") == 0);
    unsigned barred = 0;
    if (flags & ACC_ABSTRACT) barred |= ACC_PRIVATE | ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE;
    if (*method->name == '<') barred |= ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE | ACC_ABSTRACT;
    if (file->flags & ACC_INTERFACE) {
        if (*method->name == '<' || !(flags & ACC_VISIBILITY) ||
            (file->major < 52 && !(flags & ACC_ABSTRACT)))
            return false;
        barred |= ACC_PROTECTED | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE;
    }
    return has_one_visibility(flags) && !(flags & barred);
}

static bool check_method(Checker *checker, const Member *method) {
    if (!check_method_signature(checker, method->name, method->descriptor)) return false;
    if (!has_legal_modifiers(checker->file, method))
        return illegal(checker, "Method %s has illegal modifiers 0x%X", method->name, method->flags);
    const Bytecode *code = &method->code;
    if (!code->bytes != !!(method->flags & (ACC_NATIVE | ACC_ABSTRACT)))
        return illegal(checker, code->bytes
                                    ? "Code attribute in native or abstract methods"
                                    : "Absent Code attribute in method that is not native or abstract");
    unsigned slots = descriptor_parameter_slots(method->descriptor) +
                     !(method->flags & ACC_STATIC || strcmp(method->name, "<clinit>") == 0);
    if (slots > MAX_ARGUMENT_SLOTS) return illegal(checker, "Too many arguments in method signature");
    if (code->bytes && slots > code->max_locals) return illegal(checker, "Arguments can't fit into locals");
    for (unsigned i = 0; i < code->handler_count; i++) {
        Handler handler = bytecode_handler(code, i);
        if (handler.start >= handler.end || handler.end > code->length || handler.target >= code->length ||
            !is_item(checker, 'C', handler.catch_type))
            return illegal(checker, "Illegal exception table entry");
    }
    checker->code_length = code->length;
    bool legal = check_attributes(checker, method->attributes) && check_attributes(checker, code->attributes);
    checker->code_length = 0;
    return legal;
}

static bool is_unique(Checker *checker, const Member *member, const Member *found) {
    return member == found || illegal(checker, "Duplicate member name \"%s\" with signature \"%s\"",
                                      member->name, member->descriptor);
}

static bool check_members(Checker *checker) {
    const ClassFile *file = checker->file;
    for (const Member *field = file->fields; field < file->fields + file->field_count; field++)
        if (!check_field(checker, field) ||
            !is_unique(checker, field, classfile_field(file, field->name, field->descriptor)))
            return false;
    for (const Member *method = file->methods; method < file->methods + file->method_count; method++)
        if (!check_method(checker, method) ||
            !is_unique(checker, method, classfile_method(file, method->name, method->descriptor)))
            return false;
    return true;
}

static bool is_plain_class(const ClassFile *file, unsigned index) {
    return classfile_tag(file, index) == CONSTANT_CLASS && *classfile_class_name(file, index) != '[';
}

static bool check_header(Checker *checker) {
    const ClassFile *file = checker->file;
    unsigned flags = file->flags;
    if (!are_class_flags(file, flags & ~ACC_MODULE))
        return illegal(checker, "Illegal class modifiers 0x%X", flags);
    if (!is_plain_class(file, file->this_class)) return illegal(checker, "Bad class name");
    if (!is_plain_class(file, file->super_class))
        return illegal(checker, "Invalid superclass index %u", file->super_class);
    if (flags & ACC_INTERFACE &&
        strcmp(classfile_class_name(file, file->super_class), "java/lang/Object") != 0)
        return illegal(checker, "Interfaces must have java.lang.Object as superclass");
    Map names = {0};
    bool legal = true;
    for (size_t i = 0; legal && i < file->interface_count; i++) {
        unsigned index = be16(file->interfaces + 2 * i);
        legal = is_plain_class(file, index) &&
                map_add(&names, (uintptr_t)classfile_class_name(file, index), 1) == 1;
    }
    map_destroy(&names);
    return legal || illegal(checker, "Bad or duplicate interface name");
}

bool classfile_check_format(const ClassFile *file, Refusal *refusal) {
    Checker checker = {.file = file, .refusal = refusal, .effort_left = classfile_effort_limit(file)};
    if (check_constants(&checker) && check_header(&checker) && check_members(&checker) &&
        check_attributes(&checker, file->attributes))
        return true;
    if (!checker.effort_left) illegal(&checker, "Too many uses of long names");
    return false;
}
