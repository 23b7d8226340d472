#include "vm/classfile/opcodes.h"

#define X(name, length, pops, push) {length, pops, push},
const OpcodeInfo OPCODE_INFO[OPCODE_COUNT] = {OPCODES(X)};
#undef X

static bool is_switch(Opcode opcode) {
    return opcode == OP_TABLESWITCH || opcode == OP_LOOKUPSWITCH;
}

static bool is_branch(Opcode opcode) {
    return (opcode >= OP_IFEQ && opcode <= OP_JSR) || opcode == OP_IFNULL || opcode == OP_IFNONNULL;
}

static bool names_local(Opcode opcode) {
    return opcode_is_load(opcode) || opcode_is_store(opcode) || opcode == OP_RET || opcode == OP_IINC;
}

static bool decode_switch(Bytes *rest, Instruction *instruction) {
    bytes_take(rest, 3 - instruction->bci % 4);
    instruction->target = (int64_t)instruction->bci + (int32_t)bytes_u4(rest);
    instruction->cases = rest->at;
    int64_t count = (int32_t)bytes_u4(rest);
    bool dense = instruction->opcode == OP_TABLESWITCH;
    if (dense) count = (int32_t)bytes_u4(rest) - count + 1;
    if (count < dense || count > UINT16_MAX) return false;
    instruction->value = (int32_t)count;
    bytes_take(rest, (size_t)count * (dense ? 4 : 8));
    return true;
}

static bool decode_wide(Bytes *rest, Instruction *instruction) {
    instruction->opcode = bytes_u1(rest);
    instruction->index = bytes_u2(rest);
    if (instruction->opcode == OP_IINC) instruction->value = (int16_t)bytes_u2(rest);
    return names_local(instruction->opcode);
}

static void decode_operands(const uint8_t *at, unsigned length, Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    if (length == 1) {
        bool load = opcode >= OP_ILOAD_0 && opcode <= OP_ALOAD_3;
        if (!load && (opcode < OP_ISTORE_0 || opcode > OP_ASTORE_3)) return;
        unsigned place = opcode - (load ? OP_ILOAD_0 : OP_ISTORE_0);
        instruction->opcode = (load ? OP_ILOAD : OP_ISTORE) + place / 4;
        instruction->index = place % 4;
    } else if (opcode == OP_GOTO_W || opcode == OP_JSR_W) {
        instruction->opcode = opcode == OP_GOTO_W ? OP_GOTO : OP_JSR;
        instruction->target = (int64_t)instruction->bci + (int32_t)be32(at + 1);
    } else if (is_branch(opcode)) {
        instruction->target = (int64_t)instruction->bci + (int16_t)be16(at + 1);
    } else if (length == 2 || opcode == OP_IINC) {
        instruction->index = at[1];
        instruction->value = (at[length - 1] ^ 0x80) - 0x80;
    } else {
        instruction->index = be16(at + 1);
        instruction->value = length > 3 ? at[3] : (int16_t)instruction->index;
        if (opcode == OP_LDC_W) instruction->opcode = OP_LDC;
    }
}

bool instruction_decode(const Bytecode *code, unsigned bci, Instruction *instruction) {
    const uint8_t *at = code->bytes + bci;
    *instruction = (Instruction){.opcode = *at, .bci = bci};
    if (*at >= OPCODE_COUNT) return false;
    unsigned length = OPCODE_INFO[*at].length;
    if (length) {
        instruction->next = bci + length;
        if (instruction->next > code->length) return false;
        decode_operands(at, length, instruction);
        return true;
    }
    Bytes rest = {.at = at + 1, .left = code->length - bci - 1};
    bool legal = *at == OP_WIDE ? decode_wide(&rest, instruction) : decode_switch(&rest, instruction);
    instruction->next = code->length - (unsigned)rest.left;
    return legal && !rest.overrun;
}

int32_t instruction_case_key(const Instruction *instruction, unsigned index) {
    return (int32_t)(instruction->opcode == OP_TABLESWITCH ? be32(instruction->cases) + index
                                                           : be32(instruction->cases + 4 + 8 * index));
}

unsigned instruction_target_count(const Instruction *instruction) {
    return is_switch(instruction->opcode) ? (unsigned)instruction->value + 1 : is_branch(instruction->opcode);
}

int64_t instruction_target(const Instruction *instruction, unsigned index) {
    if (!is_switch(instruction->opcode) || index == (unsigned)instruction->value) return instruction->target;
    unsigned stride = instruction->opcode == OP_TABLESWITCH ? 4 : 8;
    return (int64_t)instruction->bci + (int32_t)be32(instruction->cases + 8 + stride * index);
}

bool instruction_continues(const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    return opcode != OP_GOTO && opcode != OP_ATHROW && (opcode < OP_RET || opcode > OP_RETURN);
}
