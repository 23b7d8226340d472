// The first run of a step that names a constant.
#include "vm/interp/steps.h"

#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/method_handles.h"
#include "vm/runtime/resolve.h"
#include "vm/runtime/scheduler.h"

#include <string.h>

typedef struct {
    Thread *thread;
    const Method *caller;
    Class *from;
    Instruction at;
    Step step;      // A copy, with the operands as they are to be.
    bool temporary; // This thread is still initializing a class, for which others must wait.
} Site;

// STEP_LINK doubles as "failed".
static const StepKind FAILED = STEP_LINK;

static bool initialize(Site *site, Class *class) {
    if (!class_initialize(site->thread, class)) return false;
    site->temporary = !class_is_initialized(class);
    return true;
}

static StepKind link_constant(Site *site) {
    const ClassFile *file = &site->from->file;
    ConstantTag tag = classfile_tag(file, site->at.index);
    if (tag == CONSTANT_CLASS) {
        site->step.pointer = resolve_class(site->thread, site->from, site->at.index);
        return STEP_MIRROR;
    }
    uint32_t place = resolve_kept_constant(site->thread, site->from, site->at.index);
    if (place && tag == CONSTANT_DYNAMIC &&
        descriptor_type(classfile_member_descriptor(file, site->at.index)) != 'L') {
        box_open(class_kept(site->from, place), &site->step.constant);
        return STEP_CONSTANT;
    }
    site->step.wide = place;
    site->step.pointer = site->from;
    return STEP_KEPT;
}

static StepKind field_step(const Field *field, bool put) {
    char type = field->type == 'Z' ? 'B' : field->type == 'F' ? 'I' : field->type == 'D' ? 'J' : field->type;
    return (put ? STEP_PUT_BYTE : STEP_GET_BYTE) + 2 * (StepKind)strcspn(FIELD_TYPES, (char[]){type, 0});
}

static bool is_referent(const Field *field) {
    return field->owner == known.Reference && field->offset == offsets.Reference_referent;
}

static bool may_assign(const Site *site, const Field *field) {
    if (!(field->flags & ACC_FINAL) || site->from->trusted) return true;
    Symbol initializer = field->flags & ACC_STATIC ? known.clinit : known.init;
    return field->owner == site->from && (site->from->file.major < 53 || site->caller->name == initializer);
}

static StepKind link_field(Site *site) {
    Opcode opcode = site->at.opcode;
    bool is_static = opcode <= OP_PUTSTATIC, put = opcode == OP_PUTSTATIC || opcode == OP_PUTFIELD;
    Field *field = resolve_field(site->thread, site->from, site->at.index);
    if (!field) return FAILED;
    if (is_static != !!(field->flags & ACC_STATIC))
        throw_new(site->thread, "IncompatibleClassChangeError", "Expected %sstatic field %s.%s",
                  is_static ? "" : "non-", class_name(field->owner).text, field->name);
    else if (put && !may_assign(site, field))
        throw_new(site->thread, "IllegalAccessError",
                  "Update to %sstatic final field %s.%s attempted from outside its initializer",
                  is_static ? "" : "non-", class_name(field->owner).text, field->name);
    if (site->thread->exception || (is_static && !initialize(site, field->owner))) return FAILED;

    if (put && field->flags & ACC_VOLATILE) {
        site->step.pointer = field;
        return STEP_PUT_VOLATILE;
    }
    if (is_static) {
        site->step.pointer = field->owner;
        site->step.wide = field->offset;
    } else {
        site->step.constant.j = field->offset;
    }
    return !put && is_referent(field) ? STEP_GET_REFERENT : field_step(field, put) + is_static;
}

// The field, if the method does nothing but return it and that can be told without loading a class.
static const Field *getter_field(const Method *method) {
    const Bytecode *code = &method->member->code;
    const Class *owner = method->owner;
    if (code->length != 5 || method->flags & (ACC_STATIC | ACC_SYNCHRONIZED) ||
        code->bytes[0] != OP_ALOAD_0 || code->bytes[1] != OP_GETFIELD || code->bytes[4] < OP_IRETURN ||
        code->bytes[4] > OP_ARETURN ||
        (!owner->trusted && __atomic_load_n(&owner->state, __ATOMIC_RELAXED) == CLASS_LOADED))
        return NULL;
    unsigned index = be16(code->bytes + 2);
    if (owner->file.constants[index].first != owner->file.this_class) return NULL;
    const Field *field = class_declared_field(owner, classfile_member_name(&owner->file, index),
                                              classfile_member_descriptor(&owner->file, index));
    return field && !(field->flags & ACC_STATIC) && !is_referent(field) ? field : NULL;
}

static StepKind call_without_dispatch(Site *site, Method *method) {
    const Field *field = getter_field(method);
    if (field) {
        site->step.constant.j = field->offset;
        return field_step(field, false);
    }
    site->step.pointer = method;
    Intrinsic *intrinsic = method->owner->trusted ? intrinsic_find(method) : NULL;
    if (!intrinsic) return method->flags & ACC_STATIC ? STEP_CALL_STATIC : STEP_CALL_DIRECT;
    __atomic_store_n(&method->intrinsic, intrinsic, __ATOMIC_RELAXED);
    return STEP_CALL_INTRINSIC;
}

static StepKind call_with_dispatch(Site *site, Method *method) {
    site->step.pointer = method;
    if (class_is_interface(method->owner)) return STEP_CALL_INTERFACE;
    const Field *field = getter_field(method);
    if (!field || (field->type != 'L' && field->type != 'I')) return STEP_CALL_VIRTUAL;
    __atomic_store_n(&method->getter_offset, field->offset, __ATOMIC_RELAXED);
    return STEP_CALL_GETTER;
}

static StepKind call_linked(Site *site, const Method *declared) {
    CallLink link;
    if (declared ? method_handles_link_invoker(site->thread, site->from, site->at.index, declared, &link)
                 : method_handles_link_call_site(site->thread, site->from, site->at.index, &link))
        site->step.pointer = pool_copy(&site->from->pool, &link, 1, sizeof link);
    return STEP_CALL_LINKED;
}

static StepKind link_call(Site *site) {
    Thread *thread = site->thread;
    Opcode opcode = site->at.opcode;
    const ClassFile *file = &site->from->file;
    Method *method = resolve_method(thread, site->from, site->at.index);
    if (!method) return FAILED;
    if ((opcode == OP_INVOKESTATIC) != !!(method->flags & ACC_STATIC)) {
        throw_new(thread, "IncompatibleClassChangeError",
                  opcode == OP_INVOKESTATIC ? "Expected static method '%s'"
                                            : "Expecting non-static method '%s'",
                  method_name(method).text);
        return FAILED;
    }
    if (method_handles_is_polymorphic(method)) {
        if (!method_handles_is_primitive(method)) return call_linked(site, method);
        return call_without_dispatch(
            site, method_handles_primitive(method, classfile_member_descriptor(file, site->at.index)));
    }
    if (opcode == OP_INVOKESTATIC)
        return initialize(site, method->owner) ? call_without_dispatch(site, method) : FAILED;
    Class *named = resolve_class(thread, site->from, file->constants[site->at.index].first);
    if (opcode == OP_INVOKESPECIAL) {
        method = resolve_special(thread, site->from, named, method);
        return method ? call_without_dispatch(site, method) : FAILED;
    }
    if (method->vtable_index >= 0 && named->flags & ACC_FINAL)
        return call_without_dispatch(site, named->vtable[method->vtable_index]);
    // The verifier lets any object pass for an interface, so even a private method's receiver needs a check.
    return class_is_interface(method->owner) || method->vtable_index >= 0
               ? call_with_dispatch(site, method)
               : call_without_dispatch(site, method);
}

static StepKind link_class(Site *site) {
    Thread *thread = site->thread;
    Opcode opcode = site->at.opcode;
    Class *class = opcode == OP_NEWARRAY ? known_primitive(primitive_of_array_code(site->at.index)->letter)
                                         : resolve_class(thread, site->from, site->at.index);
    site->step.pointer = class;
    if (!class) return FAILED;
    switch (opcode) {
    case OP_NEW:
        if (class->flags & (ACC_ABSTRACT | ACC_INTERFACE))
            throw_new(thread, "InstantiationError", "%s", class_name(class).text);
        else
            initialize(site, class);
        site->step.wide = class->instance_size;
        return STEP_NEW;
    case OP_NEWARRAY:
    case OP_ANEWARRAY: site->step.pointer = class_array_of(thread, class); return STEP_NEW_ARRAY;
    case OP_MULTIANEWARRAY: return STEP_NEW_NESTED;
    case OP_CHECKCAST: return STEP_CAST;
    default: return STEP_INSTANCE_OF;
    }
}

const void *link_step(Thread *thread) {
    const Frame *frame = thread->frame;
    Step *step = (Step *)frame->pc;
    vm_lock();
    Site site = {.thread = thread, .caller = frame->method, .from = frame->method->owner, .step = *step};
    vm_unlock();
    instruction_decode(&frame->method->member->code, frame_bci(frame), &site.at);
    Opcode opcode = site.at.opcode;
    // A test of null succeeds or fails without resolving the class.
    if ((opcode == OP_CHECKCAST || opcode == OP_INSTANCEOF) && !frame->slots[step->b].ref)
        return step_handlers[opcode == OP_CHECKCAST ? STEP_CAST : STEP_INSTANCE_OF];
    StepKind kind = opcode <= OP_LDC2_W          ? link_constant(&site)
                    : opcode <= OP_PUTFIELD      ? link_field(&site)
                    : opcode < OP_INVOKEDYNAMIC  ? link_call(&site)
                    : opcode == OP_INVOKEDYNAMIC ? call_linked(&site, NULL)
                                                 : link_class(&site);
    if (thread->exception) return NULL;

    // Of two threads that link one call site, the first decides for both.
    vm_lock();
    bool first = step->handler == step_handlers[STEP_LINK];
    if (first) {
        if (step->wide != site.step.wide) step->wide = site.step.wide;
        if (step->constant.j != site.step.constant.j) step->constant = site.step.constant;
        if (!site.temporary) __atomic_store_n(&step->handler, step_handlers[kind], __ATOMIC_RELEASE);
    }
    vm_unlock();
    return first ? step_handlers[kind] : step->handler;
}
