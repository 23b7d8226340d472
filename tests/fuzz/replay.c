// Stands in for libFuzzer under any compiler: gives a fuzzer each of the files named.
#include "tests/fuzz/fuzz.h"

#include <stdio.h>

int main(int argc, char **argv) {
    static uint8_t bytes[1 << 20];
    for (int i = 1; i < argc; i++) {
        // After a crash, the last name shown is the cause.
        fprintf(stderr, "%s\n", argv[i]);
        FILE *file = fopen(argv[i], "r");
        if (!file) return 1;
        size_t size = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        LLVMFuzzerTestOneInput(bytes, size);
    }
    return 0;
}
