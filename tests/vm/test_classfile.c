#include "tests/support/unit.h"

#include "base/memory.h"
#include "vm/classfile/descriptor.h"
#include "vm/classfile/opcodes.h"

#include <string.h>

// public class A { static void m() { return; } }, written out from chapter 4 of the JVM specification.
static const char CLASS_A[] = "\xca\xfe\xba\xbe\0\0\0\x3d"
                              "\0\x08"
                              "\1\0\1A"
                              "\7\0\1"
                              "\1\0\x10java/lang/Object"
                              "\7\0\3"
                              "\1\0\1m"
                              "\1\0\3()V"
                              "\1\0\4Code"
                              "\0\x21\0\2\0\4\0\0\0\0"
                              "\0\1\0\x08\0\5\0\6"
                              "\0\1\0\7\0\0\0\x0d\0\0\0\0\0\0\0\1\xb1\0\0\0\0"
                              "\0\0";
enum { CLASS_A_SIZE = sizeof CLASS_A - 1 };

// The name of the error, or NULL. The bytes are copied, so that a sanitizer sees any read past them.
static const char *check(const char *bytes, size_t size) {
    Pool pool = {0};
    ClassFile file = {0};
    Refusal refusal;
    Bytes copy = {.at = pool_copy(&pool, bytes, size, 1), .left = size};
    bool legal =
        classfile_parse(&file, copy, "A", &pool, &refusal) && classfile_check_format(&file, &refusal);
    pool_destroy(&pool);
    return legal ? NULL : refusal.exception;
}

static void every_truncation_is_a_format_error(void **state) {
    (void)state;
    assert_null(check(CLASS_A, CLASS_A_SIZE));
    for (size_t size = 0; size < CLASS_A_SIZE; size++)
        assert_string_equal(check(CLASS_A, size), "ClassFormatError");
}

static void no_changed_byte_leads_outside_the_file(void **state) {
    (void)state;
    size_t refused = 0;
    for (size_t at = 0; at < CLASS_A_SIZE; at++)
        for (int value = 0; value <= UINT8_MAX; value++) {
            char changed[CLASS_A_SIZE];
            memcpy(changed, CLASS_A, sizeof changed);
            changed[at] = (char)value;
            refused += check(changed, sizeof changed) != NULL;
        }
    assert_true(refused > CLASS_A_SIZE * UINT8_MAX / 2);
}

static void descriptors_follow_the_grammar(void **state) {
    (void)state;
    static const char *const LEGAL[] = {"()V", "(IJ[[D)Z", "(La/b;[La);)[La;"};
    static const char *const ILLEGAL[] = {"",      "(",         "()",       "(V)V",  "()[V",
                                          "(L;)V", "(La//b;)V", "(La.b;)V", "(La)V", "()II"};
    for (size_t i = 0; i < COUNT_OF(LEGAL); i++) assert_true(classfile_is_method_descriptor(LEGAL[i]));
    for (size_t i = 0; i < COUNT_OF(ILLEGAL); i++) assert_false(classfile_is_method_descriptor(ILLEGAL[i]));
    assert_int_equal(descriptor_parameter_slots(LEGAL[1]), 4);
    assert_string_equal(descriptor_result(LEGAL[2]), "[La;");
    assert_string_equal(name_of_method("p/C", "m", LEGAL[1]).text, "boolean p.C.m(int, long, double[][])");
}

static Instruction decode(const char *bytes, uint32_t length, unsigned bci) {
    Instruction instruction;
    assert_false(instruction_decode(&(Bytecode){.bytes = (const uint8_t *)bytes, .length = length - 1}, bci,
                                    &instruction));
    assert_true(instruction_decode(&(Bytecode){.bytes = (const uint8_t *)bytes, .length = length}, bci,
                                   &instruction));
    assert_int_equal(instruction.next, length);
    return instruction;
}

static void long_and_short_forms_decode_alike(void **state) {
    (void)state;
    Instruction wide = decode("\xc4\x84\x01\x02\xff\xfe", 6, 0), narrow = decode("\x84\x03\xfe", 3, 0);
    assert_true(wide.opcode == OP_IINC && wide.index == 258 && wide.value == -2);
    assert_true(narrow.opcode == OP_IINC && narrow.index == 3 && narrow.value == -2);
    Instruction store = decode("\0\x4e", 2, 1), far = decode("\0\xc8\xff\xff\xff\xff", 6, 1);
    assert_true(store.opcode == OP_ASTORE && store.index == 3);
    assert_true(far.opcode == OP_GOTO && far.target == 0);
}

static void a_switch_is_padded_to_four_bytes(void **state) {
    (void)state;
    Instruction table = decode("\0\xaa\0\0\0\0\0\x09\xff\xff\xff\xff\0\0\0\0\0\0\0\x14\0\0\0\x1e", 24, 1);
    assert_int_equal(instruction_target_count(&table), 3);
    assert_true(instruction_case_key(&table, 0) == -1 && instruction_case_key(&table, 1) == 0);
    assert_true(instruction_target(&table, 0) == 21 && instruction_target(&table, 1) == 31 &&
                instruction_target(&table, 2) == 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_truncation_is_a_format_error),
        cmocka_unit_test(no_changed_byte_leads_outside_the_file),
        cmocka_unit_test(descriptors_follow_the_grammar),
        cmocka_unit_test(long_and_short_forms_decode_alike),
        cmocka_unit_test(a_switch_is_padded_to_four_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
