// Any bytes as a scenario file: they must give a scenario or an input error. Nothing is run.
#include "analyzer/run/scenario.h"

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_write(FUZZ_INPUT, data, size);
    Scenario scenario;
    Error error;
    if (scenario_read(&scenario, FUZZ_INPUT, &error)) {
        scenario_flag_size(&scenario, "-Xmx");
        texts_join(&scenario.class_path, ":", &scenario.arena);
        if (!scenario.main_class || !(scenario.time_limit > 0)) abort();
    } else if (error.kind != ERROR_INPUT) {
        abort();
    }
    scenario_destroy(&scenario);
    return 0;
}
