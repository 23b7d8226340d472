#include "analyzer/run/toolchain.h"

#include "base/memory.h"
#include "base/os.h"
#include "base/text.h"

#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define REFERENCE_VM "heapsift-vm"

static const char *resolve(const char *path, Arena *arena) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_text(arena, resolved) : NULL;
}

// NULL unless it is a program. A link stays one, since a version manager's launcher goes by its own name.
static const char *program_in(const char *folder, const char *name, Arena *arena) {
    folder = folder ? resolve(folder, arena) : NULL;
    if (!folder) return NULL;
    const char *path = arena_format(arena, "%s/%s", folder, name);
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0 ? path : NULL;
}

// The folder in which the file really lies, or NULL.
static const char *folder_of(const char *path, Arena *arena) {
    path = resolve(path, arena);
    return path ? dirname(arena_text(arena, path)) : NULL;
}

static const char *on_path(const char *name, Arena *arena) {
    const char *folders = getenv("PATH"), *found = NULL;
    for (char *rest = arena_text(arena, folders ? folders : ""); rest && !found;)
        found = program_in(strsep(&rest, ":"), name, arena);
    return found;
}

static const char *of_default_jdk(const char *name, Arena *arena) {
    const char *found = program_in(getenv("JAVA_HOME"), arena_format(arena, "bin/%s", name), arena);
    return found ? found : on_path(name, arena);
}

static const char *find_vm(const char *vm, Arena *arena) {
    if (strcasecmp(vm, "java") == 0) return of_default_jdk("java", arena);
    if (strcasecmp(vm, "reference") == 0) {
        const char *beside = program_in(folder_of(OS_PROGRAM_LINK, arena), REFERENCE_VM, arena);
        return beside ? beside : on_path(REFERENCE_VM, arena);
    }
    if (!strchr(vm, '/')) return on_path(vm, arena);
    const char *in_jdk = program_in(vm, "bin/java", arena);
    return in_jdk ? in_jdk : program_in(dirname(arena_text(arena, vm)), strrchr(vm, '/') + 1, arena);
}

bool toolchain_find(Toolchain *toolchain, const char *vm, Arena *arena, Error *error) {
    *toolchain = (Toolchain){.vm = find_vm(vm, arena)};
    if (!toolchain->vm)
        return error_input(
            error,
            "cannot find the VM '%s'; 'reference' is " REFERENCE_VM " beside heapsift or on PATH, "
            "'java' is that of JAVA_HOME or PATH, and any other is the path of a java or a JDK",
            vm);
    toolchain->is_reference = text_ends_with(toolchain->vm, "/" REFERENCE_VM);
    const char *bin = toolchain->is_reference ? NULL : folder_of(toolchain->vm, arena);
    // Up to Java 8 the class library is rt.jar, and a JDK has a second java in jre/bin.
    toolchain->is_java_8 = bin && (access(arena_format(arena, "%s/../lib/rt.jar", bin), F_OK) == 0 ||
                                   access(arena_format(arena, "%s/../jre/lib/rt.jar", bin), F_OK) == 0);
    toolchain->javac = program_in(bin, "javac", arena);
    if (!toolchain->javac && toolchain->is_java_8)
        toolchain->javac = program_in(bin, "../../bin/javac", arena);
    if (!toolchain->javac) toolchain->javac = of_default_jdk("javac", arena);
    return toolchain->javac ||
           error_input(error, "cannot find javac beside %s, in JAVA_HOME or on PATH; run needs a JDK",
                       toolchain->vm);
}

bool toolchain_take_javac(Toolchain *toolchain, const char *version, Arena *arena) {
    const char *library = strstr(version, "on the class library of"),
               *home = library ? strstr(library, " in /") : NULL;
    if (!home) return false;
    home += strlen(" in ");
    const char *javac = program_in(arena_text_of(arena, home, strcspn(home, "\n")), "bin/javac", arena);
    if (javac) toolchain->javac = javac;
    return javac;
}
