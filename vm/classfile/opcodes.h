// The bytecodes, and one decoder that gives every form of an instruction the same shape.
#pragma once

#include "vm/classfile/classfile.h"

// Name, length (0 if it varies), the types popped and the type pushed, in the order of the opcodes' values.
// The types are empty where they depend on a constant or on the stack.
// clang-format off
#define OPCODES(X) \
    X(NOP, 1, "", "")                X(ACONST_NULL, 1, "", "L")       X(ICONST_M1, 1, "", "I")           \
    X(ICONST_0, 1, "", "I")          X(ICONST_1, 1, "", "I")          X(ICONST_2, 1, "", "I")            \
    X(ICONST_3, 1, "", "I")          X(ICONST_4, 1, "", "I")          X(ICONST_5, 1, "", "I")            \
    X(LCONST_0, 1, "", "J")          X(LCONST_1, 1, "", "J")          X(FCONST_0, 1, "", "F")            \
    X(FCONST_1, 1, "", "F")          X(FCONST_2, 1, "", "F")          X(DCONST_0, 1, "", "D")            \
    X(DCONST_1, 1, "", "D")          X(BIPUSH, 2, "", "I")            X(SIPUSH, 3, "", "I")              \
    X(LDC, 2, "", "")                X(LDC_W, 3, "", "")              X(LDC2_W, 3, "", "")               \
    X(ILOAD, 2, "", "I")             X(LLOAD, 2, "", "J")             X(FLOAD, 2, "", "F")               \
    X(DLOAD, 2, "", "D")             X(ALOAD, 2, "", "L")             X(ILOAD_0, 1, "", "I")             \
    X(ILOAD_1, 1, "", "I")           X(ILOAD_2, 1, "", "I")           X(ILOAD_3, 1, "", "I")             \
    X(LLOAD_0, 1, "", "J")           X(LLOAD_1, 1, "", "J")           X(LLOAD_2, 1, "", "J")             \
    X(LLOAD_3, 1, "", "J")           X(FLOAD_0, 1, "", "F")           X(FLOAD_1, 1, "", "F")             \
    X(FLOAD_2, 1, "", "F")           X(FLOAD_3, 1, "", "F")           X(DLOAD_0, 1, "", "D")             \
    X(DLOAD_1, 1, "", "D")           X(DLOAD_2, 1, "", "D")           X(DLOAD_3, 1, "", "D")             \
    X(ALOAD_0, 1, "", "L")           X(ALOAD_1, 1, "", "L")           X(ALOAD_2, 1, "", "L")             \
    X(ALOAD_3, 1, "", "L")           X(IALOAD, 1, "LI", "I")          X(LALOAD, 1, "LI", "J")            \
    X(FALOAD, 1, "LI", "F")          X(DALOAD, 1, "LI", "D")          X(AALOAD, 1, "LI", "L")            \
    X(BALOAD, 1, "LI", "I")          X(CALOAD, 1, "LI", "I")          X(SALOAD, 1, "LI", "I")            \
    X(ISTORE, 2, "I", "")            X(LSTORE, 2, "J", "")            X(FSTORE, 2, "F", "")              \
    X(DSTORE, 2, "D", "")            X(ASTORE, 2, "L", "")            X(ISTORE_0, 1, "I", "")            \
    X(ISTORE_1, 1, "I", "")          X(ISTORE_2, 1, "I", "")          X(ISTORE_3, 1, "I", "")            \
    X(LSTORE_0, 1, "J", "")          X(LSTORE_1, 1, "J", "")          X(LSTORE_2, 1, "J", "")            \
    X(LSTORE_3, 1, "J", "")          X(FSTORE_0, 1, "F", "")          X(FSTORE_1, 1, "F", "")            \
    X(FSTORE_2, 1, "F", "")          X(FSTORE_3, 1, "F", "")          X(DSTORE_0, 1, "D", "")            \
    X(DSTORE_1, 1, "D", "")          X(DSTORE_2, 1, "D", "")          X(DSTORE_3, 1, "D", "")            \
    X(ASTORE_0, 1, "L", "")          X(ASTORE_1, 1, "L", "")          X(ASTORE_2, 1, "L", "")            \
    X(ASTORE_3, 1, "L", "")          X(IASTORE, 1, "LII", "")         X(LASTORE, 1, "LIJ", "")           \
    X(FASTORE, 1, "LIF", "")         X(DASTORE, 1, "LID", "")         X(AASTORE, 1, "LIL", "")           \
    X(BASTORE, 1, "LII", "")         X(CASTORE, 1, "LII", "")         X(SASTORE, 1, "LII", "")           \
    X(POP, 1, "", "")                X(POP2, 1, "", "")               X(DUP, 1, "", "")                  \
    X(DUP_X1, 1, "", "")             X(DUP_X2, 1, "", "")             X(DUP2, 1, "", "")                 \
    X(DUP2_X1, 1, "", "")            X(DUP2_X2, 1, "", "")            X(SWAP, 1, "", "")                 \
    X(IADD, 1, "II", "I")            X(LADD, 1, "JJ", "J")            X(FADD, 1, "FF", "F")              \
    X(DADD, 1, "DD", "D")            X(ISUB, 1, "II", "I")            X(LSUB, 1, "JJ", "J")              \
    X(FSUB, 1, "FF", "F")            X(DSUB, 1, "DD", "D")            X(IMUL, 1, "II", "I")              \
    X(LMUL, 1, "JJ", "J")            X(FMUL, 1, "FF", "F")            X(DMUL, 1, "DD", "D")              \
    X(IDIV, 1, "II", "I")            X(LDIV, 1, "JJ", "J")            X(FDIV, 1, "FF", "F")              \
    X(DDIV, 1, "DD", "D")            X(IREM, 1, "II", "I")            X(LREM, 1, "JJ", "J")              \
    X(FREM, 1, "FF", "F")            X(DREM, 1, "DD", "D")            X(INEG, 1, "I", "I")               \
    X(LNEG, 1, "J", "J")             X(FNEG, 1, "F", "F")             X(DNEG, 1, "D", "D")               \
    X(ISHL, 1, "II", "I")            X(LSHL, 1, "JI", "J")            X(ISHR, 1, "II", "I")              \
    X(LSHR, 1, "JI", "J")            X(IUSHR, 1, "II", "I")           X(LUSHR, 1, "JI", "J")             \
    X(IAND, 1, "II", "I")            X(LAND, 1, "JJ", "J")            X(IOR, 1, "II", "I")               \
    X(LOR, 1, "JJ", "J")             X(IXOR, 1, "II", "I")            X(LXOR, 1, "JJ", "J")              \
    X(IINC, 3, "", "")               X(I2L, 1, "I", "J")              X(I2F, 1, "I", "F")                \
    X(I2D, 1, "I", "D")              X(L2I, 1, "J", "I")              X(L2F, 1, "J", "F")                \
    X(L2D, 1, "J", "D")              X(F2I, 1, "F", "I")              X(F2L, 1, "F", "J")                \
    X(F2D, 1, "F", "D")              X(D2I, 1, "D", "I")              X(D2L, 1, "D", "J")                \
    X(D2F, 1, "D", "F")              X(I2B, 1, "I", "I")              X(I2C, 1, "I", "I")                \
    X(I2S, 1, "I", "I")              X(LCMP, 1, "JJ", "I")            X(FCMPL, 1, "FF", "I")             \
    X(FCMPG, 1, "FF", "I")           X(DCMPL, 1, "DD", "I")           X(DCMPG, 1, "DD", "I")             \
    X(IFEQ, 3, "I", "")              X(IFNE, 3, "I", "")              X(IFLT, 3, "I", "")                \
    X(IFGE, 3, "I", "")              X(IFGT, 3, "I", "")              X(IFLE, 3, "I", "")                \
    X(IF_ICMPEQ, 3, "II", "")        X(IF_ICMPNE, 3, "II", "")        X(IF_ICMPLT, 3, "II", "")          \
    X(IF_ICMPGE, 3, "II", "")        X(IF_ICMPGT, 3, "II", "")        X(IF_ICMPLE, 3, "II", "")          \
    X(IF_ACMPEQ, 3, "LL", "")        X(IF_ACMPNE, 3, "LL", "")        X(GOTO, 3, "", "")                 \
    X(JSR, 3, "", "")                X(RET, 2, "", "")                X(TABLESWITCH, 0, "I", "")         \
    X(LOOKUPSWITCH, 0, "I", "")      X(IRETURN, 1, "I", "")           X(LRETURN, 1, "J", "")             \
    X(FRETURN, 1, "F", "")           X(DRETURN, 1, "D", "")           X(ARETURN, 1, "L", "")             \
    X(RETURN, 1, "", "")             X(GETSTATIC, 3, "", "")          X(PUTSTATIC, 3, "", "")            \
    X(GETFIELD, 3, "", "")           X(PUTFIELD, 3, "", "")           X(INVOKEVIRTUAL, 3, "", "")        \
    X(INVOKESPECIAL, 3, "", "")      X(INVOKESTATIC, 3, "", "")       X(INVOKEINTERFACE, 5, "", "")      \
    X(INVOKEDYNAMIC, 5, "", "")      X(NEW, 3, "", "L")               X(NEWARRAY, 2, "I", "L")           \
    X(ANEWARRAY, 3, "I", "L")        X(ARRAYLENGTH, 1, "L", "I")      X(ATHROW, 1, "L", "")              \
    X(CHECKCAST, 3, "L", "L")        X(INSTANCEOF, 3, "L", "I")       X(MONITORENTER, 1, "L", "")        \
    X(MONITOREXIT, 1, "L", "")       X(WIDE, 0, "", "")               X(MULTIANEWARRAY, 4, "", "")       \
    X(IFNULL, 3, "L", "")            X(IFNONNULL, 3, "L", "")         X(GOTO_W, 5, "", "")               \
    X(JSR_W, 5, "", "")
// clang-format on

#define X(name, length, pops, push) OP_##name,
typedef enum { OPCODES(X) OPCODE_COUNT } Opcode;
#undef X

typedef struct {
    uint8_t length;
    char pops[4], push[2];
} OpcodeInfo;

extern const OpcodeInfo OPCODE_INFO[OPCODE_COUNT];

typedef struct {
    Opcode opcode; // The general form: ILOAD for ILOAD_0 and for WIDE ILOAD, GOTO for GOTO_W, LDC for LDC_W.
    unsigned bci, next;
    unsigned index; // A local variable, a constant or an array type.
    int32_t value;  // An immediate, a count of dimensions or arguments, or a switch's number of cases.
    int64_t target; // Where a branch goes, or a switch's default.
    const uint8_t *cases;
} Instruction;

// False if the opcode is unknown or the instruction runs past the end.
bool instruction_decode(const Bytecode *code, unsigned bci, Instruction *instruction);
// The key of one case of a switch.
int32_t instruction_case_key(const Instruction *instruction, unsigned index);
// Jump targets: a switch has its cases in order and then its default.
unsigned instruction_target_count(const Instruction *instruction);
int64_t instruction_target(const Instruction *instruction, unsigned index);
// Whether the next instruction can follow this one. After JSR it can, by way of the subroutine.
bool instruction_continues(const Instruction *instruction);

static inline bool opcode_is_load(Opcode opcode) {
    return opcode >= OP_ILOAD && opcode <= OP_ALOAD;
}

static inline bool opcode_is_store(Opcode opcode) {
    return opcode >= OP_ISTORE && opcode <= OP_ASTORE;
}

static inline bool opcode_is_invoke(Opcode opcode) {
    return opcode >= OP_INVOKEVIRTUAL && opcode <= OP_INVOKEDYNAMIC;
}

// The DUP family copies the top `copied` slots to below the top `spanned` slots.
static inline unsigned opcode_dup_copied(Opcode opcode) {
    return opcode >= OP_DUP2 ? 2 : 1;
}

static inline unsigned opcode_dup_spanned(Opcode opcode) {
    return opcode_dup_copied(opcode) + (opcode - OP_DUP) % 3;
}
