#include "analyzer/jfr/jvm.h"

#include <ctype.h>
#include <string.h>

// "OpenJDK 64-Bit Server VM (25.432-b06) for linux-amd64 JRE (Zulu 8.82) (1.8.0_432-b06), built on ..."
const char *jfr_jvm_version(JfrValue information, Arena *arena) {
    const char *at = strstr(jfr_text(information, "jvmVersion", arena), " JRE ");
    while (at && (at = strchr(at + 1, '(')))
        if (isdigit((unsigned char)at[1])) return arena_text_of(arena, at + 1, strcspn(at + 1, ")"));
    return "";
}
