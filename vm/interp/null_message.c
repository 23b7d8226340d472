// The message of a NullPointerException, such as: Cannot read field "next" because "this.head" is null.
// It comes from tracing each stack slot back to the instruction that produced its value.
#include "vm/interp/steps.h"

#include "vm/classfile/flow.h"

#include <string.h>

enum { UNKNOWN = UINT16_MAX, MAX_DETAIL = 5, TRACKED_LOCALS = 64 };
// Stacks that are deep for long would take more than the message is worth, so it then names no source.
enum { TRACKED_SLOTS_PER_BYTE = 128 };

// The stack before one instruction: for each slot, the bytecode index of its producer.
typedef struct {
    uint16_t *sources;
    unsigned depth;
    uint64_t written_locals;
} State;

typedef struct {
    const Method *method;
    const Bytecode *code;
    const ClassFile *file;
    State *states;
    size_t tracked_slots;
    Worklist pending;
    Name text;
} Tracer;

static void flow_into(Tracer *tracer, unsigned bci, const State *from) {
    State *state = &tracer->states[bci];
    bool changed = !state->sources || from->written_locals & ~state->written_locals;
    if (!state->sources) {
        state->sources = memcpy(memory_new(from->depth + 1, sizeof(uint16_t)), from->sources,
                                from->depth * sizeof(uint16_t));
        state->depth = from->depth;
        tracer->tracked_slots += from->depth;
    }
    state->written_locals |= from->written_locals;
    for (unsigned i = 0; i < MIN(state->depth, from->depth); i++)
        if (state->sources[i] != from->sources[i] && state->sources[i] != UNKNOWN)
            state->sources[i] = UNKNOWN, changed = true;
    if (changed) worklist_add(&tracer->pending, bci);
}

static unsigned slots_popped(const Tracer *tracer, const Instruction *at) {
    unsigned count = 0;
    for (const char *type = OPCODE_INFO[at->opcode].pops; *type; type++) count += type_slots(*type);
    switch (at->opcode) {
    case OP_POP ... OP_POP2: return at->opcode - OP_POP + 1;
    case OP_GETFIELD: return 1;
    case OP_PUTSTATIC:
    case OP_PUTFIELD:
        return type_slots(*classfile_member_descriptor(tracer->file, at->index)) +
               (at->opcode == OP_PUTFIELD);
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC:
        return descriptor_parameter_slots(classfile_member_descriptor(tracer->file, at->index)) +
               (at->opcode != OP_INVOKESTATIC && at->opcode != OP_INVOKEDYNAMIC);
    case OP_MULTIANEWARRAY: return (unsigned)at->value;
    default: return count;
    }
}

static unsigned slots_pushed(const Tracer *tracer, const Instruction *at) {
    switch (at->opcode) {
    case OP_LDC2_W: return 2;
    case OP_LDC:
    case OP_JSR:
    case OP_MULTIANEWARRAY: return 1;
    case OP_GETSTATIC:
    case OP_GETFIELD: return type_slots(*classfile_member_descriptor(tracer->file, at->index));
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC:
        return type_slots(*descriptor_result(classfile_member_descriptor(tracer->file, at->index)));
    default: return *OPCODE_INFO[at->opcode].push ? type_slots(*OPCODE_INFO[at->opcode].push) : 0;
    }
}

static void simulate(const Tracer *tracer, const Instruction *at, State *state) {
    uint16_t *top = state->sources + state->depth;
    if (at->opcode >= OP_DUP && at->opcode <= OP_SWAP) {
        Opcode dup = at->opcode == OP_SWAP ? OP_DUP_X1 : at->opcode;
        unsigned copied = opcode_dup_copied(dup), spanned = opcode_dup_spanned(dup);
        memmove(top - spanned + copied, top - spanned, spanned * sizeof *top);
        memmove(top - spanned, top, copied * sizeof *top);
        if (at->opcode != OP_SWAP) state->depth += copied;
    } else if (at->opcode != OP_CHECKCAST) {
        state->depth -= slots_popped(tracer, at);
        for (unsigned i = slots_pushed(tracer, at); i--;) state->sources[state->depth++] = (uint16_t)at->bci;
    }
    if (opcode_is_store(at->opcode) && at->index < TRACKED_LOCALS)
        state->written_locals |= (uint64_t)1 << at->index;
}

static bool trace(Tracer *tracer) {
    const Bytecode *code = tracer->code;
    size_t most_slots = (size_t)code->length * TRACKED_SLOTS_PER_BYTE;
    State state = {.sources = memory_new(bytecode_deepest_stack(code) + SCRATCH_SLOTS, sizeof(uint16_t))};
    Coverage coverage = coverage_create(code);
    tracer->pending = worklist_create(code);
    for (flow_into(tracer, 0, &state); tracer->pending.count && tracer->tracked_slots <= most_slots;) {
        Instruction at;
        instruction_decode(code, worklist_take(&tracer->pending), &at);
        const State *before = &tracer->states[at.bci];
        for (size_t i = coverage_find(&coverage, at.bci); i--;)
            flow_into(tracer, coverage.found.items[i].target, &(State){&(uint16_t){UNKNOWN}, 1, 0});
        memcpy(state.sources, before->sources, before->depth * sizeof(uint16_t));
        state.depth = before->depth;
        state.written_locals = before->written_locals;
        simulate(tracer, &at, &state);
        for (unsigned i = instruction_target_count(&at); i--;)
            flow_into(tracer, (unsigned)instruction_target(&at, i), &state);
        if (instruction_continues(&at) && at.opcode != OP_JSR) flow_into(tracer, at.next, &state);
    }
    free(state.sources);
    worklist_destroy(&tracer->pending);
    coverage_destroy(&coverage);
    return tracer->tracked_slots <= most_slots;
}

// Object and String go without their package.
static void print_abbreviated(Tracer *tracer, const char *text) {
    static const char PACKAGE[] = "java.lang.";
    for (const char *at = text; *at; at++) {
        if ((at == text || at[-1] == ' ') &&
            (strncmp(at, "java.lang.Object", 16) == 0 || strncmp(at, "java.lang.String", 16) == 0))
            at += strlen(PACKAGE);
        name_append(&tracer->text, "%c", *at);
    }
}

static void print_member(Tracer *tracer, unsigned index) {
    const ClassFile *file = tracer->file;
    Symbol class = classfile_class_name(file, file->constants[index].first),
           descriptor = classfile_member_descriptor(file, index);
    bool abbreviated = class == known.Object->name || class == known.String->name;
    name_append(&tracer->text, "%s.%s", abbreviated ? strrchr(class, '/') + 1 : name_dotted(class).text,
                classfile_member_name(file, index));
    if (*descriptor != '(') return;
    name_append(&tracer->text, "(");
    print_abbreviated(tracer, name_of_parameters(descriptor).text);
    name_append(&tracer->text, ")");
}

static void print_local(Tracer *tracer, const Instruction *load, const State *state) {
    Symbol name = bytecode_local_name(tracer->file, tracer->code, load->index, load->bci);
    bool untouched = load->index < TRACKED_LOCALS && !(state->written_locals >> load->index & 1);
    if (!name && untouched && load->index == 0 && !(tracer->method->flags & ACC_STATIC)) name = "this";
    unsigned slot = !(tracer->method->flags & ACC_STATIC), number = 0, position = 0;
    FOR_EACH_PARAMETER (parameter, tracer->method->descriptor) {
        position++;
        if (slot == load->index && untouched) number = position;
        slot += type_slots(*parameter);
    }
    if (name)
        name_append(&tracer->text, "%s", name);
    else if (number)
        name_append(&tracer->text, "<parameter%u>", number);
    else
        name_append(&tracer->text, "<local%u>", load->index);
}

// Finds what produced the value that lies `below` slots under the top before an instruction.
static bool find_source(const Tracer *tracer, unsigned bci, unsigned below, Instruction *source) {
    const State *state = &tracer->states[bci];
    return below < state->depth && state->sources[state->depth - 1 - below] != UNKNOWN &&
           instruction_decode(tracer->code, state->sources[state->depth - 1 - below], source);
}

static bool print_source(Tracer *tracer, unsigned bci, unsigned below, unsigned detail) {
    Instruction at;
    if (!detail || !find_source(tracer, bci, below, &at)) return false;
    switch (at.opcode) {
    case OP_ILOAD:
    case OP_ALOAD: print_local(tracer, &at, &tracer->states[bci]); return true;
    case OP_ACONST_NULL: name_append(&tracer->text, "null"); return true;
    case OP_ICONST_M1 ... OP_ICONST_5:
        name_append(&tracer->text, "%d", (int)at.opcode - OP_ICONST_0);
        return true;
    case OP_BIPUSH ... OP_SIPUSH: name_append(&tracer->text, "%d", at.value); return true;
    case OP_IALOAD:
    case OP_AALOAD:
        if (!print_source(tracer, at.bci, 1, detail - 1)) name_append(&tracer->text, "...");
        name_append(&tracer->text, "[");
        if (!print_source(tracer, at.bci, 0, detail - 1)) name_append(&tracer->text, "...");
        name_append(&tracer->text, "]");
        return true;
    case OP_GETFIELD:
        if (print_source(tracer, at.bci, 0, detail - 1)) name_append(&tracer->text, ".");
        name_append(&tracer->text, "%s", classfile_member_name(tracer->file, at.index));
        return true;
    case OP_GETSTATIC:
    case OP_INVOKEVIRTUAL ... OP_INVOKEINTERFACE: print_member(tracer, at.index); return true;
    default: return false;
    }
}

static bool print_action(Tracer *tracer, const Instruction *at) {
    static const char *const ELEMENTS[] = {"int",    "long",         "float", "double",
                                           "object", "byte/boolean", "char",  "short"};
    Name *text = &tracer->text;
    switch (at->opcode) {
    case OP_IALOAD ... OP_SALOAD:
        name_append(text, "Cannot load from %s array", ELEMENTS[at->opcode - OP_IALOAD]);
        break;
    case OP_IASTORE ... OP_SASTORE:
        name_append(text, "Cannot store to %s array", ELEMENTS[at->opcode - OP_IASTORE]);
        break;
    case OP_ARRAYLENGTH: name_append(text, "Cannot read the array length"); break;
    case OP_ATHROW: name_append(text, "Cannot throw exception"); break;
    case OP_MONITORENTER: name_append(text, "Cannot enter synchronized block"); break;
    case OP_MONITOREXIT: name_append(text, "Cannot exit synchronized block"); break;
    case OP_GETFIELD:
    case OP_PUTFIELD:
        name_append(text, "Cannot %s field \"%s\"", at->opcode == OP_GETFIELD ? "read" : "assign",
                    classfile_member_name(tracer->file, at->index));
        break;
    case OP_INVOKEVIRTUAL:
    case OP_INVOKESPECIAL:
    case OP_INVOKEINTERFACE:
        // At a constructor, the program made the exception itself.
        if (classfile_member_name(tracer->file, at->index) == known.init) return false;
        name_append(text, "Cannot invoke \"");
        print_member(tracer, at->index);
        name_append(text, "\"");
        break;
    default: return false;
    }
    return true;
}

bool interp_explain_null(const Method *method, unsigned bci, Name *message) {
    Tracer tracer = {.method = method, .code = &method->member->code, .file = &method->owner->file};
    Instruction at, source;
    if (!tracer.code->bytes || !instruction_decode(tracer.code, bci, &at) || !print_action(&tracer, &at))
        return false;
    tracer.states = memory_new(tracer.code->length, sizeof(State));
    bool traced = trace(&tracer);
    *message = tracer.text;
    unsigned below = slots_popped(&tracer, &at) - 1;
    tracer.text = (Name){""};
    if (traced && print_source(&tracer, bci, below, MAX_DETAIL) && find_source(&tracer, bci, below, &source))
        name_append(message, " because %s\"%s\" is null",
                    opcode_is_invoke(source.opcode) ? "the return value of " : "", tracer.text.text);
    for (unsigned i = 0; i < tracer.code->length; i++) free(tracer.states[i].sources);
    free(tracer.states);
    return true;
}
