// Reads a StackMapTable (JVMS 4.7.4), where each frame is told as a change to the one before.
#include "vm/verify/checker.h"

enum { ONE_ITEM = 64, RESERVED = 128, ONE_ITEM_EXTENDED = 247, SAME_EXTENDED = 251, FULL = 255 };

const char BAD_STACK_MAP[] = "StackMapTable format error";

typedef struct {
    Checker *checker;
    Bytes table;
    ARRAY(Type) types; // Those that were read last, a slot each.
    const Locals *locals;
    unsigned local_count;
} Reader;

static void read_types(Reader *reader, unsigned count, unsigned room, bool of_stack) {
    Checker *c = reader->checker;
    for (reader->types.count = 0; count; count--) {
        Type type = {.kind = bytes_u1(&reader->table)};
        unsigned operand = type.kind >= TYPE_OBJECT ? bytes_u2(&reader->table) : 0;
        if (type.kind == TYPE_OBJECT &&
            require(c, classfile_tag(c->file, operand) == CONSTANT_CLASS, BAD_STACK_MAP))
            type.name = classfile_class_name(c->file, operand);
        if (type.kind == TYPE_UNINITIALIZED &&
            require(c, is_start(c, operand) && c->code->bytes[operand] == OP_NEW, BAD_STACK_MAP))
            type.bci = (uint16_t)operand;
        // The collector must know whether a stack slot holds a reference, so none may be of no type.
        bool legal = type.kind <= TYPE_UNINITIALIZED && (type.kind != TYPE_TOP || !of_stack);
        require(c, legal && !reader->table.overrun && reader->types.count + 1 + type_is_wide(type) <= room,
                BAD_STACK_MAP);
        if (checker_failed(c)) return;
        ARRAY_PUSH(&reader->types, type);
        if (type_is_wide(type)) ARRAY_PUSH(&reader->types, (Type){.kind = TYPE_TOP});
    }
}

static void read_locals(Reader *reader, unsigned kind) {
    Checker *c = reader->checker;
    unsigned count = kind == FULL ? 0 : reader->local_count;
    if (kind > SAME_EXTENDED) {
        read_types(reader, kind == FULL ? bytes_u2(&reader->table) : kind - SAME_EXTENDED,
                   c->code->max_locals - count, false);
        reader->locals =
            locals_write(c, reader->locals, count, (unsigned)reader->types.count, reader->types.items);
        count += (unsigned)reader->types.count;
    } else {
        for (unsigned chopped = SAME_EXTENDED - kind; chopped && require(c, count, BAD_STACK_MAP); chopped--)
            count -= count > 1 && type_is_wide(locals_get(c, reader->locals, count - 2)) ? 2 : 1;
    }
    if (count < reader->local_count)
        reader->locals = locals_write(c, reader->locals, count, reader->local_count - count, NULL);
    reader->local_count = count;
}

static State read_frame(Reader *reader, unsigned kind) {
    if (kind > ONE_ITEM_EXTENDED) read_locals(reader, kind);
    unsigned items = (kind >= ONE_ITEM && kind < RESERVED) || kind == ONE_ITEM_EXTENDED;
    read_types(reader, kind == FULL ? bytes_u2(&reader->table) : items, reader->checker->max_stack, true);
    return (State){.locals = reader->locals,
                   .stack = reader->types.items,
                   .depth = (unsigned)reader->types.count,
                   .this_uninitialized = locals_have(reader->locals, type_trait(TYPE_UNINITIALIZED_THIS))};
}

void checker_read_stack_map(Checker *c, unsigned argument_slots) {
    Reader reader = {.checker = c,
                     .table = classfile_attribute(c->file, c->code->attributes, "StackMapTable"),
                     .locals = c->state.locals,
                     .local_count = argument_slots};
    Bytes *table = &reader.table;
    if (!table->at) return;
    int64_t bci = -1;
    for (unsigned count = bytes_u2(table); count && !checker_failed(c); count--) {
        unsigned kind = bytes_u1(table);
        require(c, !table->overrun && (kind < RESERVED || kind >= ONE_ITEM_EXTENDED), BAD_STACK_MAP);
        bci += 1 + (kind < RESERVED ? kind % ONE_ITEM : bytes_u2(table));
        State frame = read_frame(&reader, kind);
        if (require(c, is_start(c, bci), "StackMapTable error: bad offset"))
            c->places[bci].state = checker_keep_state(c, frame);
    }
    require(c, !table->overrun && !table->left, BAD_STACK_MAP);
    free(reader.types.items);
}
