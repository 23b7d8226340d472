// Class files (JVMS chapter 4). Parsing finds the parts and leaves them in the caller's bytes, which must
// outlive the result; attributes are read when someone asks for them.
#pragma once

#include "vm/classfile/bytes.h"
#include "vm/classfile/pool.h"
#include "vm/classfile/symbol.h"

enum { CLASSFILE_PREVIEW_MINOR = 0xffff, MAX_ARGUMENT_SLOTS = 255 };

// That of the JDK in use. Newer files are refused.
extern unsigned classfile_newest_version;

enum {
    ACC_PUBLIC = 0x1,
    ACC_PRIVATE = 0x2,
    ACC_PROTECTED = 0x4,
    ACC_STATIC = 0x8,
    ACC_FINAL = 0x10,
    ACC_SUPER = 0x20,
    ACC_SYNCHRONIZED = 0x20,
    ACC_VOLATILE = 0x40,
    ACC_VARARGS = 0x80,
    ACC_NATIVE = 0x100,
    ACC_INTERFACE = 0x200,
    ACC_ABSTRACT = 0x400,
    ACC_ANNOTATION = 0x2000,
    ACC_ENUM = 0x4000,
    ACC_MODULE = 0x8000,
    ACC_VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED,
};

typedef enum {
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT,
    CONSTANT_LONG,
    CONSTANT_DOUBLE,
    CONSTANT_CLASS,
    CONSTANT_STRING,
    CONSTANT_FIELD,
    CONSTANT_METHOD,
    CONSTANT_INTERFACE_METHOD,
    CONSTANT_NAME_AND_TYPE,
    CONSTANT_METHOD_HANDLE = 15,
    CONSTANT_METHOD_TYPE,
    CONSTANT_DYNAMIC,
    CONSTANT_INVOKE_DYNAMIC,
} ConstantTag;

typedef enum {
    REF_GET_FIELD = 1,
    REF_GET_STATIC,
    REF_PUT_FIELD,
    REF_PUT_STATIC,
    REF_INVOKE_VIRTUAL,
    REF_INVOKE_STATIC,
    REF_INVOKE_SPECIAL,
    REF_NEW_INVOKE_SPECIAL,
    REF_INVOKE_INTERFACE,
} ReferenceKind;

typedef struct {
    uint8_t tag;
    uint16_t first, second; // The operands in file order. For UTF-8, `first` is the length.
    union {
        const char *text;
        int64_t bits;     // A number. Those of 32 bits are sign-extended.
        uint32_t failure; // Where the runtime keeps the error of a failed resolution.
    };
    const void *resolved; // The symbol of a UTF-8 constant; for the rest, what the runtime resolved.
} Constant;

typedef struct {
    uint16_t start, end, target, catch_type;
} Handler;

typedef struct {
    const uint8_t *bytes; // NULL if the method has no code.
    uint32_t length;
    uint16_t max_stack, max_locals, handler_count;
    const uint8_t *handlers;
    Bytes attributes;
} Bytecode;

typedef struct {
    uint16_t flags;
    Symbol name, descriptor;
    Bytes attributes;
    Bytecode code;
} Member;

typedef struct {
    uint16_t major, minor, flags, this_class, super_class;
    uint16_t constant_count, interface_count, field_count, method_count;
    Symbol name;
    Constant *constants;
    const uint8_t *interfaces;
    Member *fields, *methods;
    const Member **sorted_fields, **sorted_methods; // NULL if there are few.
    Bytes attributes;
    size_t size;
} ClassFile;

// Why a class was refused: the simple name of a java.lang error, and its message.
typedef struct {
    const char *exception;
    char message[1024];
} Refusal;

// Returns false.
bool refuse(Refusal *refusal, const char *exception, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// `label` names the class in messages. Only a file that is trusted or has passed the format check may be
// given to the functions below.
bool classfile_parse(ClassFile *file, Bytes bytes, const char *label, Pool *pool, Refusal *refusal);
bool classfile_check_format(const ClassFile *file, Refusal *refusal);

// A file can name one long text, deep stack or set of locals many times over in a few bytes each. So the
// format check and the verifier count their effort, in small steps such as reading a character, and each
// refuses a file at this limit.
uint64_t classfile_effort_limit(const ClassFile *file);

static inline ConstantTag classfile_tag(const ClassFile *file, unsigned index) {
    return index < file->constant_count ? file->constants[index].tag : 0;
}

// The letter of a number's type, or 0 for another kind of constant.
static inline char constant_number_type(const Constant *constant) {
    return constant->tag >= CONSTANT_INTEGER && constant->tag <= CONSTANT_DOUBLE
               ? "IFJD"[constant->tag - CONSTANT_INTEGER]
               : '\0';
}

Symbol classfile_utf8(const ClassFile *file, unsigned index);
Symbol classfile_class_name(const ClassFile *file, unsigned index);
// The name and descriptor of a field, method or dynamic constant.
Symbol classfile_member_name(const ClassFile *file, unsigned index);
Symbol classfile_member_descriptor(const ClassFile *file, unsigned index);
bool classfile_utf8_is(const ClassFile *file, unsigned index, const char *text);

// A NULL descriptor matches any.
const Member *classfile_field(const ClassFile *file, Symbol name, Symbol descriptor);
const Member *classfile_method(const ClassFile *file, Symbol name, Symbol descriptor);

// The body of the named attribute in a table that starts with its count.
Bytes classfile_attribute(const ClassFile *file, Bytes attributes, const char *name);
// The text of an attribute that is one UTF-8 index, or NULL.
Symbol classfile_text_attribute(const ClassFile *file, Bytes attributes, const char *name);
// The elements of a visible annotation, starting with their count.
Bytes classfile_annotation(const ClassFile *file, Bytes attributes, const char *descriptor);
// One entry of BootstrapMethods.
Bytes classfile_bootstrap_method(const ClassFile *file, unsigned index);
// Takes a whole table of attributes off `bytes`.
Bytes classfile_take_attributes(Bytes *bytes);

typedef struct {
    uint16_t inner, outer, name, flags;
} InnerClass;

// The rows of the InnerClasses attribute, to be taken off one by one.
Bytes classfile_inner_classes(const ClassFile *file);
bool classfile_next_inner_class(Bytes *table, InnerClass *row);
// The row about the class itself, if there is one.
bool classfile_own_inner_class(const ClassFile *file, InnerClass *row);

// The declared max_stack, or as much as the code could fill if that is less.
unsigned bytecode_deepest_stack(const Bytecode *code);
Handler bytecode_handler(const Bytecode *code, unsigned index);
// The source line of an instruction, or -1.
int bytecode_line(const ClassFile *file, const Bytecode *code, unsigned bci);
// The name of a local variable at an instruction, or NULL.
Symbol bytecode_local_name(const ClassFile *file, const Bytecode *code, unsigned local, unsigned bci);

// Whether text is a legal class name ("java/lang/String", "[I") or method descriptor.
bool classfile_is_class_name(const char *name);
bool classfile_is_method_descriptor(const char *descriptor);
