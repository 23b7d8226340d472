// Bytecode to steps. The operand stack is simulated: an entry records where its value is (a local, a stack
// slot or a constant), and is copied to its own slot only when something needs it there. At a jump target
// every entry is in its own slot.
#include "vm/interp/steps.h"

#include "vm/classfile/flow.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/options.h"
#include "vm/runtime/scheduler.h"

#include <string.h>

typedef struct {
    enum { IN_SLOT, IS_CONSTANT, IS_UPPER_HALF } kind;
    bool reference;
    uint16_t slot; // A local, its own slot, or the slot of an entry below it.
    int64_t bits;
} Entry;

typedef struct {
    bool is_target, catches, reached, translated;
    uint16_t depth;
    uint32_t step, references; // The second is an index into Translator.label_references.
} Label;

typedef struct {
    Step step;
    StepKind kind;
    uint16_t bci;
    uint32_t stack_map;
} Draft;

typedef struct {
    Method *method;
    const Bytecode *bytecode;
    const ClassFile *file;
    Code code;
    Instruction at;
    Entry *stack;
    unsigned depth, depth_before; // Operands that this instruction has popped lie between the two.
    Label *labels;                // For each bytecode index.
    ARRAY(bool) label_references;
    ARRAY(uint16_t) pending;
    Coverage coverage;
    ARRAY(uint16_t) handlers; // The targets of those that cover translated code, still to be reached.
    ARRAY(uint16_t) return_addresses;
    ARRAY(Draft) drafts;
    ARRAY(uint8_t) stack_maps;
    bool joinable; // No jump can come between the last step and the next.
    bool produced; // The last step's `a` is its result, on the stack.
} Translator;

#define SAME_NAME(name) [OP_##name] = STEP_##name,
static const StepKind BINARY_KINDS[OPCODE_COUNT] = {BINARY_STEPS(SAME_NAME)};
static const StepKind PLAIN_KINDS[OPCODE_COUNT] = {
    [OP_FALOAD] = STEP_IALOAD,   [OP_DALOAD] = STEP_LALOAD,   [OP_FASTORE] = STEP_IASTORE,
    [OP_DASTORE] = STEP_LASTORE, [OP_SASTORE] = STEP_CASTORE, BYTECODE_STEPS(SAME_NAME)};
#undef SAME_NAME

static uint16_t own_slot(const Translator *t, const Entry *entry) {
    return (uint16_t)(t->code.stack_base + (entry - t->stack));
}

static bool is_in_place(const Translator *t, const Entry *entry) {
    return entry->kind == IN_SLOT && entry->slot == own_slot(t, entry);
}

static void emit(Translator *t, StepKind kind, Step step) {
    size_t map = t->stack_maps.count;
    ARRAY_PUSH(&t->drafts, (Draft){step, kind, (uint16_t)t->at.bci, (uint32_t)map});
    for (unsigned i = 0; i < t->depth_before; i += 8) ARRAY_PUSH(&t->stack_maps, 0);
    for (unsigned i = 0; i < t->depth_before; i++)
        if (t->stack[i].reference && is_in_place(t, &t->stack[i]))
            t->stack_maps.items[map + i / 8] |= 1 << i % 8;
    t->joinable = true;
    t->produced = false;
}

// The last step, if it is of this kind and can be fused with the next.
static Draft *fusable(const Translator *t, StepKind kind) {
    return t->joinable && t->drafts.items[t->drafts.count - 1].kind == kind
               ? &t->drafts.items[t->drafts.count - 1]
               : NULL;
}

static void emit_copy(Translator *t, uint16_t to, Entry from) {
    Draft *move = fusable(t, STEP_MOVE);
    if (from.kind == IS_CONSTANT) {
        emit(t, STEP_CONSTANT, (Step){.a = to, .constant.j = from.bits});
    } else if (from.kind == IS_UPPER_HALF || from.slot == to) {
        return;
    } else if (move) {
        move->kind = STEP_MOVE2;
        move->step.c = to;
        move->step.d = from.slot;
    } else {
        emit(t, STEP_MOVE, (Step){.a = to, .b = from.slot});
    }
}

static void settle(Translator *t, Entry *entry) {
    emit_copy(t, own_slot(t, entry), *entry);
    if (entry->kind != IS_UPPER_HALF) entry->kind = IN_SLOT;
    entry->slot = own_slot(t, entry);
}

static void settle_from(Translator *t, unsigned first) {
    for (unsigned i = first; i < t->depth; i++) settle(t, &t->stack[i]);
}

static uint16_t slot_of(Translator *t, Entry *entry) {
    if (entry->kind != IN_SLOT) settle(t, entry);
    return entry->slot;
}

static Entry *pop(Translator *t, char type) {
    t->depth -= type_slots(type);
    return &t->stack[t->depth];
}

static uint16_t pop_slot(Translator *t, char type) {
    return slot_of(t, pop(t, type));
}

static void push(Translator *t, char type, Entry entry) {
    entry.reference = type == 'L';
    t->stack[t->depth++] = entry;
    if (type_slots(type) == 2) t->stack[t->depth++] = (Entry){.kind = IS_UPPER_HALF};
}

static void push_constant(Translator *t, char type, Value value) {
    push(t, type, (Entry){.kind = IS_CONSTANT, .bits = value.j});
}

// Emits a step whose result, unless the type is void, goes on the stack.
static void produce(Translator *t, char type, StepKind kind, Step step) {
    step.a = (uint16_t)(t->code.stack_base + t->depth);
    emit(t, kind, step);
    if (!type_slots(type)) return;
    push(t, type, (Entry){.slot = step.a});
    t->produced = true;
}

// With -XX:+TrackObjects, notes that the program uses an object.
static uint16_t touch(Translator *t, uint16_t slot) {
    if (vm_options.track_objects) emit(t, STEP_TOUCH, (Step){.b = slot});
    return slot;
}

static uint16_t local_slot(const Translator *t, char type) {
    return (uint16_t)(t->at.index + (type == 'L' && t->code.has_subroutines ? t->bytecode->max_locals : 0));
}

// Entries that stand for a local must get their own copy before it changes.
static void detach_local(Translator *t, unsigned local, unsigned count) {
    for (Entry *entry = t->stack; entry < t->stack + t->depth; entry++)
        if (entry->kind == IN_SLOT && entry->slot >= local && entry->slot < local + count) settle(t, entry);
}

static void translate_store(Translator *t, char type) {
    Entry value = *pop(t, type);
    uint16_t local = local_slot(t, type);
    detach_local(t, local, type_slots(type));
    Step *last = t->produced ? &t->drafts.items[t->drafts.count - 1].step : NULL;
    if (!last || value.kind != IN_SLOT || last->a != value.slot) {
        emit_copy(t, local, value);
        return;
    }
    last->a = local;
    t->produced = false;
    for (Entry *entry = t->stack; entry < t->stack + t->depth; entry++)
        if (entry->kind == IN_SLOT && entry->slot == value.slot) entry->slot = local;
}

static void translate_dup(Translator *t, unsigned copied, unsigned spanned) {
    Entry *top = t->stack + t->depth;
    if (copied == spanned) {
        memcpy(top, top - copied, copied * sizeof *top);
    } else {
        settle_from(t, t->depth - spanned);
        for (unsigned i = 1; i <= spanned + copied; i++) {
            Entry *to = top + copied - i;
            *to = i <= spanned ? *(to - copied) : *(to + spanned);
            settle(t, to);
        }
    }
    t->depth += copied;
}

// Notes that control reaches a target with the present stack, which must be settled.
static int32_t reach(Translator *t, int64_t bci) {
    Label *label = &t->labels[bci];
    if (label->reached) return (int32_t)bci;
    label->reached = true;
    label->depth = (uint16_t)t->depth;
    label->references = (uint32_t)t->label_references.count;
    for (unsigned i = 0; i < t->depth; i++) ARRAY_PUSH(&t->label_references, t->stack[i].reference);
    ARRAY_PUSH(&t->pending, (uint16_t)bci);
    return (int32_t)bci;
}

static void translate_goto(Translator *t, int64_t target) {
    settle_from(t, 0);
    Draft *add = fusable(t, STEP_IADD_K);
    if (add && !t->depth && add->step.a == add->step.b) {
        // The step polls after it has added, which changes no reference.
        add->kind = STEP_ADD_GOTO;
        add->step.jump = reach(t, target);
    } else {
        emit(t, STEP_GOTO, (Step){.jump = reach(t, target)});
    }
}

// Every slot holds 64 bits, so one set of comparisons serves ints, longs and references. NULL stands for
// zero.
static void translate_branch(Translator *t, unsigned condition, Entry *left, Entry *right) {
    bool constant = !right || (right->kind == IS_CONSTANT && right->bits == (int32_t)right->bits);
    Step step = {.b = slot_of(t, left)};
    if (!constant)
        step.c = slot_of(t, right);
    else if (right)
        step.operand = (int32_t)right->bits;
    settle_from(t, 0);
    step.jump = reach(t, t->at.target);
    emit(t, STEP_IF_EQ + 2 * condition + constant, step);
}

static void translate_binary(Translator *t, const OpcodeInfo *info) {
    Entry *right = pop(t, info->pops[1]), *left = pop(t, info->pops[0]);
    Opcode next = t->bytecode->bytes[t->at.next];
    if (t->at.opcode == OP_LCMP && next >= OP_IFEQ && next <= OP_IFLE && !t->labels[t->at.next].is_target) {
        instruction_decode(t->bytecode, t->at.next, &t->at);
        translate_branch(t, next - OP_IFEQ, left, right);
        return;
    }
    bool constant = right->kind == IS_CONSTANT;
    Step step = {.b = slot_of(t, left), .c = right->slot, .constant.j = right->bits};
    produce(t, *info->push, BINARY_KINDS[t->at.opcode] + constant, step);
}

static void translate_plain(Translator *t, const OpcodeInfo *info) {
    uint16_t operands[3] = {0};
    for (size_t i = strlen(info->pops); i--;) operands[i] = pop_slot(t, info->pops[i]);
    if (*info->pops == 'L') touch(t, operands[0]);
    Step step = {.a = operands[2], .b = operands[0], .c = operands[1]};
    if (*info->push)
        produce(t, *info->push, PLAIN_KINDS[t->at.opcode], step);
    else
        emit(t, PLAIN_KINDS[t->at.opcode], step);
}

static SwitchTable *new_switch_table(Translator *t, size_t count) {
    SwitchTable *table =
        pool_new(&t->method->owner->pool, 1, sizeof *table + (count + 1) * sizeof table->cases[0]);
    table->count = (uint32_t)count;
    return table;
}

static void translate_switch(Translator *t) {
    uint16_t key = pop_slot(t, 'I');
    settle_from(t, 0);
    SwitchTable *table = new_switch_table(t, (size_t)t->at.value);
    for (unsigned i = 0; i <= table->count; i++) {
        if (i < table->count) table->cases[i].key = instruction_case_key(&t->at, i);
        table->cases[i].jump = reach(t, instruction_target(&t->at, i));
    }
    emit(t, t->at.opcode == OP_TABLESWITCH ? STEP_TABLE_SWITCH : STEP_LOOKUP_SWITCH,
         (Step){.b = key, .pointer = table});
}

// A return address is an odd number, which the collector passes over, and RET is a switch on it.
static int32_t return_address(unsigned bci) {
    return (int32_t)(bci * 2 + 1);
}

static void translate_jsr(Translator *t) {
    settle_from(t, 0);
    if (t->at.next < t->bytecode->length) reach(t, t->at.next);
    push_constant(t, 'I', of_int(return_address(t->at.next)));
    translate_goto(t, t->at.target);
}

static void translate_ret(Translator *t) {
    settle_from(t, 0);
    SwitchTable *table = new_switch_table(t, t->return_addresses.count);
    for (unsigned i = 0; i < table->count; i++) {
        table->cases[i].key = return_address(t->return_addresses.items[i]);
        table->cases[i].jump = t->return_addresses.items[i];
    }
    emit(t, STEP_LOOKUP_SWITCH, (Step){.b = local_slot(t, 'L'), .pointer = table});
}

static void translate_ldc(Translator *t) {
    const Constant *constant = &t->file->constants[t->at.index];
    if (constant_number_type(constant)) {
        push_constant(t, constant_number_type(constant), of_int(constant->bits));
        return;
    }
    bool dynamic = constant->tag == CONSTANT_DYNAMIC;
    produce(t, dynamic ? descriptor_type(classfile_member_descriptor(t->file, t->at.index)) : 'L', STEP_LINK,
            (Step){0});
}

static void translate_field(Translator *t) {
    Opcode opcode = t->at.opcode;
    char type = descriptor_type(classfile_member_descriptor(t->file, t->at.index));
    bool put = opcode == OP_PUTFIELD || opcode == OP_PUTSTATIC;
    Step step = {.a = put ? pop_slot(t, type) : 0};
    if (opcode >= OP_GETFIELD) step.c = touch(t, pop_slot(t, 'L'));
    if (put)
        emit(t, STEP_LINK, step);
    else
        produce(t, type, STEP_LINK, step);
}

static void translate_invoke(Translator *t) {
    Opcode opcode = t->at.opcode;
    const Constant *constant = &t->file->constants[t->at.index];
    Symbol descriptor = classfile_member_descriptor(t->file, t->at.index);
    bool has_receiver = opcode != OP_INVOKESTATIC && opcode != OP_INVOKEDYNAMIC;
    unsigned count = descriptor_parameter_slots(descriptor) + has_receiver, first = t->depth - count;
    if (opcode == OP_INVOKESPECIAL && count == 1 &&
        classfile_member_name(t->file, t->at.index) == known.init &&
        classfile_class_name(t->file, constant->first) == known.Object->name) {
        // Object's constructor does nothing, but it is where an object becomes finalizable.
        const Class *owner = t->method->owner;
        uint16_t object = pop_slot(t, 'L');
        if (owner->finalizable || !(owner->flags & ACC_FINAL)) emit(t, STEP_CONSTRUCTED, (Step){.b = object});
        return;
    }
    uint16_t base = (uint16_t)(t->code.stack_base + first);
    Step step = {.b = base, .c = count > 0 ? slot_of(t, &t->stack[first]) : base};
    step.d = count > 1 ? slot_of(t, &t->stack[first + 1]) : step.c;
    settle_from(t, first + 2);
    if (vm_options.track_objects)
        emit(t, has_receiver ? STEP_TOUCH_RECEIVER : STEP_CALLING, (Step){.b = step.c});
    t->depth = first;
    produce(t, descriptor_type(descriptor_result(descriptor)), STEP_LINK, step);
}

static void translate_return(Translator *t, const OpcodeInfo *info) {
    uint16_t value = *info->pops ? pop_slot(t, *info->pops) : 0;
    if (t->method->flags & ACC_SYNCHRONIZED)
        emit(t, STEP_UNLOCK, (Step){.b = (uint16_t)(t->code.stack_base - 1)});
    emit(t, *info->pops ? STEP_RETURN : STEP_RETURN_VOID, (Step){.b = value});
}

static void translate_named(Translator *t) {
    Instruction *at = &t->at;
    switch (at->opcode) {
    case OP_ACONST_NULL: push_constant(t, 'L', NOTHING); break;
    case OP_ICONST_M1 ... OP_ICONST_5: push_constant(t, 'I', of_int((int)at->opcode - OP_ICONST_0)); break;
    case OP_LCONST_0 ... OP_LCONST_1: push_constant(t, 'J', of_int(at->opcode - OP_LCONST_0)); break;
    case OP_FCONST_0 ... OP_FCONST_2:
        push_constant(t, 'F', of_float((float)(at->opcode - OP_FCONST_0)));
        break;
    case OP_DCONST_0 ... OP_DCONST_1: push_constant(t, 'D', of_double(at->opcode - OP_DCONST_0)); break;
    case OP_BIPUSH ... OP_SIPUSH: push_constant(t, 'I', of_int(at->value)); break;
    case OP_LDC ... OP_LDC2_W: translate_ldc(t); break;
    case OP_POP ... OP_POP2: t->depth -= at->opcode - OP_POP + 1; break;
    case OP_DUP ... OP_DUP2_X2:
        translate_dup(t, opcode_dup_copied(at->opcode), opcode_dup_spanned(at->opcode));
        break;
    case OP_SWAP:
        translate_dup(t, 1, 2);
        t->depth--;
        break;
    case OP_IINC:
        detach_local(t, at->index, 1);
        emit(t, STEP_IADD_K,
             (Step){.a = (uint16_t)at->index, .b = (uint16_t)at->index, .constant.j = at->value});
        break;
    case OP_I2L: push(t, 'J', *pop(t, 'I')); break;
    case OP_IFEQ ... OP_IFLE: translate_branch(t, at->opcode - OP_IFEQ, pop(t, 'I'), NULL); break;
    case OP_IFNULL ... OP_IFNONNULL: translate_branch(t, at->opcode - OP_IFNULL, pop(t, 'L'), NULL); break;
    case OP_IF_ICMPEQ ... OP_IF_ACMPNE:
        t->depth -= 2;
        translate_branch(t, (at->opcode - OP_IF_ICMPEQ) % 6, &t->stack[t->depth], &t->stack[t->depth + 1]);
        break;
    case OP_GOTO: translate_goto(t, at->target); break;
    case OP_JSR: translate_jsr(t); break;
    case OP_RET: translate_ret(t); break;
    case OP_TABLESWITCH ... OP_LOOKUPSWITCH: translate_switch(t); break;
    case OP_IRETURN ... OP_RETURN: translate_return(t, &OPCODE_INFO[at->opcode]); break;
    case OP_GETSTATIC ... OP_PUTFIELD: translate_field(t); break;
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC: translate_invoke(t); break;
    case OP_NEW: produce(t, 'L', STEP_LINK, (Step){0}); break;
    case OP_NEWARRAY ... OP_ANEWARRAY: produce(t, 'L', STEP_LINK, (Step){.b = pop_slot(t, 'I')}); break;
    case OP_CHECKCAST: emit(t, STEP_LINK, (Step){.b = slot_of(t, &t->stack[t->depth - 1])}); break;
    case OP_INSTANCEOF: produce(t, 'I', STEP_LINK, (Step){.b = pop_slot(t, 'L')}); break;
    case OP_MULTIANEWARRAY:
        settle_from(t, t->depth - (unsigned)at->value);
        t->depth -= (unsigned)at->value;
        produce(t, 'L', STEP_LINK, (Step){.b = own_slot(t, &t->stack[t->depth]), .c = (uint16_t)at->value});
        break;
    default: break;
    }
}

static void translate_instruction(Translator *t) {
    Opcode opcode = t->at.opcode;
    const OpcodeInfo *info = &OPCODE_INFO[opcode];
    if (opcode_is_load(opcode))
        push(t, *info->push, (Entry){.slot = local_slot(t, *info->push)});
    else if (opcode_is_store(opcode))
        translate_store(t, *info->pops);
    else if (BINARY_KINDS[opcode])
        translate_binary(t, info);
    else if (PLAIN_KINDS[opcode])
        translate_plain(t, info);
    else
        translate_named(t);
}

static void enter_label(Translator *t, Label *label) {
    label->step = (uint32_t)t->drafts.count;
    t->joinable = t->produced = false;
    t->depth = label->depth;
    for (unsigned i = 0; i < t->depth; i++)
        t->stack[i] = (Entry){.reference = t->label_references.items[label->references + i],
                              .slot = own_slot(t, &t->stack[i])};
}

// A handler that only dead code could reach was never verified, and is left out.
static void note_handlers(Translator *t) {
    for (size_t i = coverage_find(&t->coverage, t->at.bci); i--;) {
        uint16_t target = t->coverage.found.items[i].target;
        if (!t->labels[target].catches) ARRAY_PUSH(&t->handlers, target);
        t->labels[target].catches = true;
    }
}

// Translates from a target until control leaves or meets code that is translated already.
static void translate_run(Translator *t, unsigned bci) {
    for (enter_label(t, &t->labels[bci]);; bci = t->at.next) {
        instruction_decode(t->bytecode, bci, &t->at);
        t->labels[bci].translated = true;
        note_handlers(t);
        t->depth_before = t->depth;
        translate_instruction(t);
        if (!instruction_continues(&t->at) || t->at.opcode == OP_JSR) return;
        Label *next = &t->labels[t->at.next];
        if (!next->is_target) continue;
        // What follows belongs to the place between the two instructions.
        t->at.bci = t->at.next;
        t->depth_before = t->depth;
        if (next->translated) {
            translate_goto(t, t->at.next);
            return;
        }
        settle_from(t, 0);
        reach(t, t->at.next);
        enter_label(t, next);
    }
}

// They come after the code that they cover, which keeps the usual way together.
static void reach_handlers(Translator *t) {
    t->stack[0].reference = true;
    t->depth = 1;
    while (t->handlers.count) reach(t, t->handlers.items[--t->handlers.count]);
}

static void find_targets(Translator *t) {
    for (unsigned bci = 0; bci < t->bytecode->length; bci = t->at.next) {
        instruction_decode(t->bytecode, bci, &t->at);
        for (unsigned i = instruction_target_count(&t->at); i--;)
            t->labels[instruction_target(&t->at, i)].is_target = true;
        if (t->at.opcode != OP_JSR) continue;
        t->labels[t->at.next].is_target = t->code.has_subroutines = true;
        ARRAY_PUSH(&t->return_addresses, (uint16_t)t->at.next);
    }
    for (unsigned i = 0; i < t->bytecode->handler_count; i++)
        t->labels[bytecode_handler(t->bytecode, i).target].is_target = true;
}

// A local may hold a reference on one way into a subroutine and a number on another, so no map could describe
// it there. Such a method keeps its references in a set of slots of their own, which are always scanned.
static void separate_references(Translator *t) {
    ReferenceLocals locals = t->code.reference_locals = method_reference_locals(t->method);
    uint16_t arguments[MAX_CALL_SLOTS];
    unsigned argument_count = method_reference_arguments(t->method, arguments), next = 0;
    for (uint32_t i = 0; i < locals.count; i++) {
        uint16_t local = locals.indexes[i];
        bool argument = next < argument_count && arguments[next] == local;
        next += argument;
        emit_copy(t, t->bytecode->max_locals + local,
                  (Entry){.kind = argument ? IN_SLOT : IS_CONSTANT, .slot = local});
    }
}

static void place_jump(const Translator *t, size_t from, int32_t *jump) {
    *jump = ((int32_t)t->labels[*jump].step - (int32_t)from) * (int32_t)sizeof(Step);
}

static Code *assemble(Translator *t) {
    Pool *pool = &t->method->owner->pool;
    Code *code = pool_copy(pool, &t->code, 1, sizeof *code);
    code->step_count = (uint32_t)t->drafts.count;
    code->steps = pool_new(pool, code->step_count, sizeof(Step));
    uint16_t *bcis = pool_new(pool, code->step_count, sizeof *bcis);
    uint32_t *starts = pool_new(pool, code->step_count + 1, sizeof *starts);
    starts[code->step_count] = (uint32_t)t->stack_maps.count;
    for (size_t i = 0; i < code->step_count; i++) {
        StepKind kind = t->drafts.items[i].kind;
        Step *step = &code->steps[i];
        *step = t->drafts.items[i].step;
        step->handler = step_handlers[kind];
        bcis[i] = t->drafts.items[i].bci;
        starts[i] = t->drafts.items[i].stack_map;
        if (kind == STEP_GOTO || kind == STEP_ADD_GOTO || (kind >= STEP_IF_EQ && kind <= STEP_IF_LE_K))
            place_jump(t, i, &step->jump);
        SwitchTable *table = kind == STEP_TABLE_SWITCH || kind == STEP_LOOKUP_SWITCH ? step->pointer : NULL;
        for (size_t k = 0; table && k <= table->count; k++) place_jump(t, i, &table->cases[k].jump);
    }
    uint32_t *handler_steps =
        t->bytecode->handler_count ? pool_new(pool, t->bytecode->handler_count, sizeof *handler_steps) : NULL;
    for (unsigned i = 0; i < t->bytecode->handler_count; i++)
        handler_steps[i] = t->labels[bytecode_handler(t->bytecode, i).target].step;
    code->bcis = bcis;
    code->stack_map_starts = starts;
    code->handler_steps = handler_steps;
    code->stack_maps = pool_copy(pool, t->stack_maps.items, t->stack_maps.count, 1);
    return code;
}

static Code *translate_method(Method *method) {
    const Bytecode *bytecode = &method->member->code;
    Translator t = {.method = method, .bytecode = bytecode, .file = &method->owner->file};
    t.stack = memory_new(bytecode_deepest_stack(bytecode) + SCRATCH_SLOTS, sizeof *t.stack);
    t.coverage = coverage_create(bytecode);
    t.labels = memory_new(bytecode->length + 1, sizeof *t.labels);
    find_targets(&t);
    t.at.bci = 0;
    bool locks = method->flags & ACC_SYNCHRONIZED;
    t.code.stack_base = bytecode->max_locals * (1U + t.code.has_subroutines) + locks;
    if (locks) emit(&t, STEP_LOCK, (Step){.a = (uint16_t)(t.code.stack_base - 1)});
    if (t.code.has_subroutines) separate_references(&t);
    for (reach(&t, 0); t.pending.count; reach_handlers(&t))
        while (t.pending.count) {
            unsigned bci = t.pending.items[--t.pending.count];
            if (!t.labels[bci].translated) translate_run(&t, bci);
        }
    Code *code = assemble(&t);
    void *scratch[] = {t.stack,         t.labels,          t.label_references.items,
                       t.pending.items, t.handlers.items,  t.return_addresses.items,
                       t.drafts.items,  t.stack_maps.items};
    for (size_t i = 0; i < COUNT_OF(scratch); i++) free(scratch[i]);
    coverage_destroy(&t.coverage);
    return code;
}

bool translate(Thread *thread, Method *method) {
    if (method->flags & ACC_ABSTRACT) {
        const Object *receiver = thread->frame->slots[0].ref;
        if (class_select_special(thread, object_class(receiver), method))
            throw_new(thread, "AbstractMethodError", "%s", method_name(method).text);
        return false;
    }
    if (!class_link(thread, method->owner)) return false;
    if (method->frame_slots > UINT16_MAX)
        return throw_new(thread, "InternalError", "%s needs a frame of more than %d slots",
                         method_name(method).text, UINT16_MAX);
    Code *code = translate_method(method);
    // Of two threads that translate one method, the first decides for both.
    vm_lock();
    if (!method->code) {
        __atomic_store_n(&method->code, code, __ATOMIC_RELEASE);
        __atomic_store_n(&method->entry, code->steps, __ATOMIC_RELEASE);
    }
    vm_unlock();
    return true;
}
