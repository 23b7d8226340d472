// Bitmaps and free lists, each beside a plain array of flags that does the same job slowly.
#include "tests/support/unit.h"

#include "vm/gc/free_list.h"

enum { WORDS = CHUNK_SIZE / OBJECT_ALIGNMENT };

static char *heap_word(size_t index) {
    return (char *)HEAP_START + index * OBJECT_ALIGNMENT;
}

static void bitmap_searches_agree_with_a_scan(void **state) {
    (void)state;
    unsigned seed = 1;
    for (int sparseness = 2; sparseness < WORDS; sparseness *= 5) {
        uint64_t words[WORDS / 64] = {0};
        Bitmap bitmap = {words};
        bool flags[WORDS];
        for (size_t i = 0; i < WORDS; i++)
            if ((flags[i] = rand_r(&seed) % sparseness == 0))
                assert_true(bitmap_set(bitmap, heap_word(i), i % 2));
        for (int round = 0; round < 2000; round++) {
            size_t start = (size_t)rand_r(&seed) % WORDS,
                   end = start + (size_t)rand_r(&seed) % (WORDS - start + 1), next = start;
            while (next < end && !flags[next]) next++;
            assert_ptr_equal(bitmap_next(bitmap, heap_word(start), heap_word(end)), heap_word(next));
            size_t after_previous = start + 1;
            while (after_previous && !flags[after_previous - 1]) after_previous--;
            assert_ptr_equal(bitmap_previous(bitmap, heap_word(0), heap_word(start)),
                             after_previous ? heap_word(after_previous - 1) : NULL);
        }
    }
}

static void a_free_list_never_hands_out_a_word_twice(void **state) {
    (void)state;
    static uint64_t memory[WORDS];
    bool taken[WORDS] = {0};
    struct {
        size_t first, count;
    } held[40] = {{0}};
    FreeList list = {0};
    free_list_add(&list, (char *)memory, (char *)(memory + WORDS));
    unsigned seed = 2, granted = 0;
    for (int round = 0; round < 5000; round++) {
        size_t slot = (size_t)rand_r(&seed) % COUNT_OF(held), first = held[slot].first;
        free_list_add(&list, (char *)(memory + first), (char *)(memory + first + held[slot].count));
        while (held[slot].count) taken[first + --held[slot].count] = false;

        size_t size = (2 + (size_t)rand_r(&seed) % 60) * OBJECT_ALIGNMENT,
               buffer_size = round % 4 ? size : 2 * size;
        const char *block = free_list_take(&list, size, round % 4 ? NULL : &buffer_size);
        if (!block) continue;
        granted++;
        assert_in_range(buffer_size, size, 2 * size);
        held[slot].first = (size_t)(block - (char *)memory) / OBJECT_ALIGNMENT;
        for (; held[slot].count < buffer_size / OBJECT_ALIGNMENT; held[slot].count++) {
            assert_false(taken[held[slot].first + held[slot].count]);
            taken[held[slot].first + held[slot].count] = true;
        }
    }
    assert_true(granted > 1000);
    // Whatever is not taken is a run of holes, so that the space can be walked.
    for (size_t i = 0; i < WORDS; i += taken[i] ? 1 : hole_size(memory + i) / OBJECT_ALIGNMENT)
        assert_true(taken[i] || hole_size(memory + i));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bitmap_searches_agree_with_a_scan),
        cmocka_unit_test(a_free_list_never_hands_out_a_word_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
