// What each instruction requires of the types before it, and leaves after it.
#include "vm/verify/checker.h"

#include <string.h>

static const char BAD_OPERAND[] = "Bad type on operand stack";
static const char BAD_CONSTANT[] = "Illegal type at constant pool entry";
static const Type TOP = {.kind = TYPE_TOP}, INT = {.kind = TYPE_INT};

static void push(Checker *c, Type type) {
    if (!require(c, c->state.depth + 1 + type_is_wide(type) <= c->max_stack, "Operand stack overflow"))
        return;
    Type *stack = c->state.stack;
    stack[c->state.depth++] = type;
    if (type_is_wide(type)) stack[c->state.depth++] = TOP;
}

static Type pop_slot(Checker *c) {
    return require(c, c->state.depth > 0, "Operand stack underflow") ? c->state.stack[--c->state.depth] : TOP;
}

static Type pop(Checker *c, Type wanted) {
    if (type_is_wide(wanted)) require(c, pop_slot(c).kind == TYPE_TOP, BAD_OPERAND);
    Type found = pop_slot(c);
    require(c, type_is_assignable(c, found, wanted), BAD_OPERAND);
    return found;
}

// Initialized or not.
static bool is_reference(Type type) {
    return type.kind >= TYPE_NULL && type.kind <= TYPE_UNINITIALIZED;
}

static Type pop_letter(Checker *c, char letter) {
    if (letter != 'L') return pop(c, type_of_letter(letter));
    Type found = pop_slot(c);
    require(c, is_reference(found), BAD_OPERAND);
    return found;
}

static Type pop_object(Checker *c) {
    return pop(c, type_object(known.Object->name));
}

static bool has_local(Checker *c, unsigned slots) {
    return require(c, c->at.index + slots <= c->code->max_locals, "Illegal local variable number");
}

static Type read_local(Checker *c, char letter) {
    Type type = has_local(c, type_slots(letter)) ? locals_get(c, c->state.locals, c->at.index) : TOP;
    require(c, letter == 'L' ? is_reference(type) : type.kind == type_of_letter(letter).kind,
            "Bad local variable type");
    return type;
}

static void write_local(Checker *c, unsigned index, Type type) {
    type.written = c->has_subroutines;
    c->state.locals = locals_write(c, c->state.locals, index, 1, &type);
}

static void check_store(Checker *c, char letter) {
    Type type = letter == 'L' ? pop_slot(c) : pop_letter(c, letter);
    if (letter == 'L') require(c, is_reference(type) || type.kind == TYPE_RETURN_ADDRESS, BAD_OPERAND);
    if (!has_local(c, type_slots(letter))) return;
    unsigned index = c->at.index;
    Type below = index ? locals_get(c, c->state.locals, index - 1) : TOP;
    // Another caller of this subroutine may have a value there that stays whole, so this counts as no write.
    if (type_is_wide(below))
        c->state.locals = locals_write(c, c->state.locals, index - 1, 1, &(Type){.written = below.written});
    write_local(c, index, type);
    if (type_slots(letter) == 2) write_local(c, index + 1, TOP);
}

// Pops an array whose elements have one of these letters, and returns its element type. NULL allows any.
static Type pop_array(Checker *c, const char *letters) {
    Type array = pop_slot(c);
    if (array.kind == TYPE_NULL) return letters && *letters != 'L' ? type_of_letter(*letters) : array;
    bool fits =
        array.kind == TYPE_OBJECT && *array.name == '[' && (!letters || strchr(letters, array.name[1]));
    return require(c, fits, BAD_OPERAND) ? type_of_descriptor(c, array.name + 1) : TOP;
}

static void check_element_access(Checker *c, bool store) {
    static const char *const LETTERS[] = {"I", "J", "F", "D", "L[", "BZ", "C", "S"};
    const char *letters = LETTERS[c->at.opcode - (store ? OP_IASTORE : OP_IALOAD)];
    if (store) pop(c, *letters == 'L' ? type_object(known.Object->name) : type_of_letter(*letters));
    pop(c, INT);
    Type element = pop_array(c, letters);
    if (!store) push(c, element);
}

// The top `count` slots must be whole values.
static bool has_whole_values(Checker *c, unsigned count) {
    return require(c, c->state.depth >= count, "Operand stack underflow") &&
           require(c, c->state.stack[c->state.depth - count].kind != TYPE_TOP, BAD_OPERAND);
}

static void check_dup(Checker *c, unsigned copied, unsigned spanned) {
    if (!has_whole_values(c, copied) || !has_whole_values(c, spanned) ||
        !require(c, c->state.depth + copied <= c->max_stack, "Operand stack overflow"))
        return;
    Type *top = c->state.stack + c->state.depth;
    memmove(top - spanned + copied, top - spanned, spanned * sizeof *top);
    memmove(top - spanned, top, copied * sizeof *top);
    c->state.depth += copied;
}

static void check_swap(Checker *c) {
    if (!has_whole_values(c, 1) || !has_whole_values(c, 2)) return;
    Type upper = pop_slot(c), lower = pop_slot(c);
    push(c, upper);
    push(c, lower);
}

static const char *constant_descriptor(const Checker *c) {
    switch (classfile_tag(c->file, c->at.index)) {
    case CONSTANT_INTEGER: return "I";
    case CONSTANT_FLOAT: return "F";
    case CONSTANT_LONG: return "J";
    case CONSTANT_DOUBLE: return "D";
    case CONSTANT_CLASS: return "Ljava/lang/Class;";
    case CONSTANT_STRING: return "Ljava/lang/String;";
    case CONSTANT_METHOD_HANDLE: return "Ljava/lang/invoke/MethodHandle;";
    case CONSTANT_METHOD_TYPE: return "Ljava/lang/invoke/MethodType;";
    case CONSTANT_DYNAMIC: return classfile_member_descriptor(c->file, c->at.index);
    default: return NULL;
    }
}

static void check_ldc(Checker *c) {
    const char *descriptor = constant_descriptor(c);
    if (require(c, descriptor && (type_slots(*descriptor) == 2) == (c->at.opcode == OP_LDC2_W), BAD_CONSTANT))
        push(c, type_of_descriptor(c, descriptor));
}

static Symbol named_class(Checker *c, unsigned index) {
    return require(c, classfile_tag(c->file, index) == CONSTANT_CLASS, BAD_CONSTANT)
               ? classfile_class_name(c->file, index)
               : known.Object->name;
}

// A protected member of a superclass in another package may be reached only through this class or its
// subclasses.
static void check_protected(Checker *c, Symbol class_name, Symbol name, Symbol descriptor, Type receiver) {
    const Class *super = c->class->super;
    while (super && super->name != class_name) super = super->super;
    if (!super || receiver.kind != TYPE_OBJECT) return;
    const Method *method = *descriptor == '(' ? class_find_method(super, name, descriptor) : NULL;
    const Field *field = *descriptor == '(' ? NULL : class_find_field(super, name, descriptor);
    if ((!method && !field) || !((method ? method->flags : field->flags) & ACC_PROTECTED) ||
        class_same_package(c->class, method ? method->owner : field->owner))
        return;
    bool clones_array = *receiver.name == '[' && strcmp(name, "clone") == 0;
    require(c, clones_array || type_is_assignable(c, receiver, type_object(c->file->name)),
            "Bad access to protected data");
}

static void check_field(Checker *c) {
    Opcode opcode = c->at.opcode;
    if (!require(c, classfile_tag(c->file, c->at.index) == CONSTANT_FIELD, BAD_CONSTANT)) return;
    Symbol owner = classfile_class_name(c->file, c->file->constants[c->at.index].first);
    Symbol name = classfile_member_name(c->file, c->at.index),
           descriptor = classfile_member_descriptor(c->file, c->at.index);
    bool put = opcode == OP_PUTFIELD || opcode == OP_PUTSTATIC;
    if (put) pop(c, type_of_descriptor(c, descriptor));
    if (opcode >= OP_GETFIELD) {
        Type receiver = pop_slot(c);
        // A constructor may set its own class's fields before it calls another constructor.
        if (receiver.kind == TYPE_UNINITIALIZED_THIS && put && owner == c->file->name &&
            classfile_field(c->file, name, descriptor))
            receiver = type_object(owner);
        require(c, type_is_assignable(c, receiver, type_object(owner)), BAD_OPERAND);
        check_protected(c, owner, name, descriptor, receiver);
    }
    if (!put) push(c, type_of_descriptor(c, descriptor));
}

typedef struct {
    Type old, type;
} Replacement;

static Type replaced(Type type, const void *context) {
    const Replacement *replacement = context;
    return type_equals(type, replacement->old) ? replacement->type : type;
}

static void replace_type(Checker *c, Type old, Type type) {
    type.written = c->has_subroutines;
    Replacement replacement = {old, type};
    c->state.locals = locals_change(c, c->state.locals, type_trait(old.kind), replaced, &replacement);
    checker_spend(c, c->state.depth);
    for (unsigned i = 0; i < c->state.depth; i++)
        c->state.stack[i] = replaced(c->state.stack[i], &replacement);
}

static void check_construction(Checker *c, Symbol owner, Symbol descriptor) {
    Type receiver = pop_slot(c);
    if (receiver.kind == TYPE_UNINITIALIZED_THIS) {
        require(c, owner == c->file->name || owner == c->class->super->name, "Bad <init> method call");
        c->state.this_uninitialized = false;
        replace_type(c, receiver, type_object(c->file->name));
    } else if (require(c, receiver.kind == TYPE_UNINITIALIZED, "Bad operand type when invoking <init>")) {
        require(c, named_class(c, be16(c->code->bytes + receiver.bci + 1)) == owner,
                "Call to wrong <init> method");
        check_protected(c, owner, known.init, descriptor, type_object(owner));
        replace_type(c, receiver, type_object(owner));
    }
}

static bool may_call_specially(Checker *c, Symbol owner) {
    for (const Class *class = c->class; class; class = class->super)
        if (class->file.name == owner) return true;
    for (size_t i = 0; i < c->file->interface_count && checker_spend(c, 1); i++)
        if (c->class->interfaces[i]->name == owner) return true;
    return false;
}

static bool names_suitable_method(const Checker *c) {
    ConstantTag tag = classfile_tag(c->file, c->at.index);
    const uint8_t *bytes = c->code->bytes + c->at.bci;
    switch (c->at.opcode) {
    case OP_INVOKEVIRTUAL: return tag == CONSTANT_METHOD;
    case OP_INVOKEINTERFACE:
        return tag == CONSTANT_INTERFACE_METHOD && !bytes[4] &&
               bytes[3] == descriptor_parameter_slots(classfile_member_descriptor(c->file, c->at.index)) + 1;
    case OP_INVOKEDYNAMIC: return tag == CONSTANT_INVOKE_DYNAMIC && !bytes[3] && !bytes[4];
    default: return tag == CONSTANT_METHOD || (tag == CONSTANT_INTERFACE_METHOD && c->file->major >= 52);
    }
}

static void check_invoke(Checker *c) {
    Opcode opcode = c->at.opcode;
    if (!require(c, names_suitable_method(c), BAD_CONSTANT)) return;
    Symbol name = classfile_member_name(c->file, c->at.index),
           descriptor = classfile_member_descriptor(c->file, c->at.index);
    require(c, name != known.init || opcode == OP_INVOKESPECIAL, "Illegal call to internal method");
    const char *parameters[UINT8_MAX];
    unsigned count = 0;
    FOR_EACH_PARAMETER (parameter, descriptor) parameters[count++] = parameter;
    while (count) pop(c, type_of_descriptor(c, parameters[--count]));

    if (opcode != OP_INVOKESTATIC && opcode != OP_INVOKEDYNAMIC) {
        Symbol owner = classfile_class_name(c->file, c->file->constants[c->at.index].first);
        if (name == known.init) {
            check_construction(c, owner, descriptor);
        } else if (opcode == OP_INVOKESPECIAL) {
            require(c, may_call_specially(c, owner),
                    "Bad invokespecial instruction: current class isn't assignable to reference class");
            pop(c, type_object(c->file->name));
        } else {
            check_protected(c, owner, name, descriptor, pop(c, type_object(owner)));
        }
    }
    if (*descriptor_result(descriptor) != 'V') push(c, type_of_descriptor(c, descriptor_result(descriptor)));
}

static void check_return(Checker *c, char letter) {
    const char *result = c->result;
    if (!letter) {
        require(c, *result == 'V', "Method expects a return value");
        require(c, !c->state.this_uninitialized, "Constructor must call super() or this() before return");
    } else if (require(c, *result != 'V', "Method does not expect a return value")) {
        require(c, type_is_assignable(c, pop_letter(c, letter), type_of_descriptor(c, result)),
                "Bad return type");
    }
}

static void check_new(Checker *c) {
    Type made = {.kind = TYPE_UNINITIALIZED, .bci = (uint16_t)c->at.bci};
    require(c, *named_class(c, c->at.index) != '[', "Illegal use of new on an array");
    for (unsigned i = 0; i < c->state.depth; i++)
        require(c, !type_equals(c->state.stack[i], made), BAD_OPERAND);
    replace_type(c, made, TOP);
    push(c, made);
}

static void check_new_array(Checker *c) {
    Opcode opcode = c->at.opcode;
    const Primitive *primitive = opcode == OP_NEWARRAY ? primitive_of_array_code(c->at.index) : NULL;
    if (opcode == OP_NEWARRAY && !require(c, primitive, "Illegal primitive array type")) return;
    Symbol name = primitive ? symbol_format("[%c", primitive->letter) : named_class(c, c->at.index);
    if (opcode == OP_ANEWARRAY) name = descriptor_array_name(name);
    checker_spend(c, strlen(name));
    size_t given = opcode == OP_MULTIANEWARRAY ? (size_t)c->at.value : 1, dimensions = strspn(name, "[");
    require(c, given >= 1 && given <= dimensions && dimensions <= UINT8_MAX,
            "Illegal dimension in array creation");
    while (given--) pop(c, INT);
    push(c, type_object(name));
}

// Most instructions just pop and push what the table of opcodes says.
static void check_by_table(Checker *c, const OpcodeInfo *info) {
    for (size_t i = strlen(info->pops); i--;) pop_letter(c, info->pops[i]);
    if (*info->push) push(c, type_of_letter(*info->push));
}

void checker_apply(Checker *c) {
    Opcode opcode = c->at.opcode;
    const OpcodeInfo *info = &OPCODE_INFO[opcode];
    switch (opcode) {
    case OP_ACONST_NULL: push(c, (Type){.kind = TYPE_NULL}); break;
    case OP_LDC ... OP_LDC2_W: check_ldc(c); break;
    case OP_ILOAD ... OP_ALOAD: push(c, read_local(c, *info->push)); break;
    case OP_ISTORE ... OP_ASTORE: check_store(c, *info->pops); break;
    case OP_IINC: read_local(c, 'I'); break;
    case OP_IALOAD ... OP_SALOAD: check_element_access(c, false); break;
    case OP_IASTORE ... OP_SASTORE: check_element_access(c, true); break;
    case OP_POP ... OP_POP2:
        if (has_whole_values(c, opcode - OP_POP + 1)) c->state.depth -= opcode - OP_POP + 1;
        break;
    case OP_DUP ... OP_DUP2_X2: check_dup(c, opcode_dup_copied(opcode), opcode_dup_spanned(opcode)); break;
    case OP_SWAP: check_swap(c); break;
    case OP_JSR: push(c, (Type){.kind = TYPE_RETURN_ADDRESS, .bci = (uint16_t)c->at.target}); break;
    case OP_RET:
        require(c, has_local(c, 1) && locals_get(c, c->state.locals, c->at.index).kind == TYPE_RETURN_ADDRESS,
                "Bad local variable type");
        break;
    case OP_IRETURN ... OP_RETURN: check_return(c, *info->pops); break;
    case OP_GETSTATIC ... OP_PUTFIELD: check_field(c); break;
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC: check_invoke(c); break;
    case OP_NEW: check_new(c); break;
    case OP_NEWARRAY:
    case OP_ANEWARRAY:
    case OP_MULTIANEWARRAY: check_new_array(c); break;
    case OP_ARRAYLENGTH:
        pop_array(c, NULL);
        push(c, INT);
        break;
    case OP_ATHROW: pop(c, type_object(known.Throwable->name)); break;
    case OP_CHECKCAST:
    case OP_INSTANCEOF: {
        Type named = type_object(named_class(c, c->at.index));
        pop_object(c);
        push(c, opcode == OP_CHECKCAST ? named : INT);
        break;
    }
    default: check_by_table(c, info);
    }
}
