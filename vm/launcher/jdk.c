#include "vm/launcher/launcher.h"

#include "base/text.h"
#include "vm/classfile/jimage.h"
#include "vm/natives/natives.h"

#include <glob.h>
#include <stdio.h>

// The version in a JDK's `release` file, or NULL.
static Symbol version_of(const char *home) {
    FILE *release = fopen(symbol_format("%s/release", home), "re");
    if (!release) return NULL;
    char line[256], version[64] = "";
    while (fgets(line, sizeof line, release) && sscanf(line, "JAVA_VERSION=\"%63[^\"]", version) != 1) {
    }
    fclose(release);
    return *version ? symbol(version) : NULL;
}

// The home's real path, if it holds version 17.
static Symbol usable(const char *home) {
    Symbol version = version_of(home);
    char *real = version && (strcmp(version, "17") == 0 || text_starts_with(version, "17."))
                     ? realpath(home, NULL)
                     : NULL;
    Symbol found = real ? symbol(real) : NULL;
    free(real);
    return found;
}

static Symbol search_path(void) {
    Symbol home = NULL;
    for (const char *folders = getenv("PATH"); folders && *folders && !home; folders += *folders == ':') {
        int length = (int)strcspn(folders, ":");
        char *java = realpath(symbol_format("%.*s/java", length, folders), NULL);
        if (java) home = usable(symbol_format("%.*s/..", (int)(strrchr(java, '/') - java), java));
        free(java);
        folders += length;
    }
    return home;
}

static Symbol search_system(void) {
    glob_t homes;
    Symbol home = NULL;
    if (glob("/usr/lib/jvm/*", 0, NULL, &homes) != 0) return NULL;
    for (size_t i = 0; i < homes.gl_pathc && !home; i++) home = usable(homes.gl_pathv[i]);
    globfree(&homes);
    return home;
}

bool jdk_open(const char **version, Error *error) {
    enum { ROOM_FOR_IMAGE = 1 << 30 };
    const char *named = getenv("JAVA_HOME");
    bool is_named = named && *named;
    if (is_named && !version_of(named))
        return error_input(error, "JAVA_HOME is %s, which is not a JDK", named);
    Symbol home = is_named ? usable(named) : NULL;
    if (!home && !(home = search_path()) && !(home = search_system()))
        return error_environment(error, "heapsift-vm needs the class library of a JDK 17, and found none. "
                                        "Install openjdk-17-jre-headless, or set JAVA_HOME");
    vm_options.java_home = home;
    *version = version_of(home);
    return jimage_open(symbol_format("%s/lib/modules", home), native_memory_hint(ROOM_FOR_IMAGE), error);
}
