#include "hprof/damage.h"

const char *hprof_cause_text(HprofCause cause) {
    switch (cause) {
    case HPROF_BAD_RECORD: return "what follows is not an HPROF record";
    case HPROF_BAD_ITEM: return "what follows is not a valid object, class or root";
    case HPROF_ZEROS: return "zeros follow, as after an interrupted download or a crash of the machine";
    case HPROF_BAD_PACKING: return "the compressed data that follows is damaged";
    case HPROF_BAD_PACKING_EARLIER:
        return "the compressed data is damaged somewhere before, so some of what was read may be wrong";
    default: return "the file ends";
    }
}
