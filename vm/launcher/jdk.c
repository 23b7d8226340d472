#include "vm/launcher/launcher.h"

#include "base/os.h"
#include "base/output.h"
#include "base/text.h"
#include "vm/classfile/jimage.h"
#include "vm/natives/natives.h"
#include "vm/runtime/release.h"

#include <dirent.h>
#include <glob.h>
#include <sys/stat.h>

// A value in a JDK's `release` file, or NULL.
static Symbol release_value(const char *home, const char *key) {
    FILE *file = fopen(symbol_format("%s/release", home), "re");
    if (!file) return NULL;
    Symbol start = symbol_format("%s=\"", key), value = NULL;
    for (char line[256]; !value && fgets(line, sizeof line, file);)
        if (text_starts_with(line, start))
            value = symbol_of(line + strlen(start), strcspn(line + strlen(start), "\""));
    fclose(file);
    return value;
}

static Symbol version_of(const char *home) {
    return release_value(home, "JAVA_VERSION");
}

static Symbol real_path(const char *path) {
    char *real = realpath(path, NULL);
    Symbol found = real ? symbol(real) : NULL;
    free(real);
    return found;
}

static const Release *release_of(const char *home) {
    Symbol version = version_of(home);
    return version ? release_find((unsigned)strtoul(version, NULL, 10)) : NULL;
}

// The home's real path, if the VM runs on its version.
static Symbol usable(const char *home) {
    if (!release_of(home)) return NULL;
    // A home that jdk_create_home made stands for the JDK that it links to.
    return real_path(symbol_format("%s/lib/..", home));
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
    enum { ROOM_FOR_IMAGE = 1 << 30, CLASSFILE_VERSION_OFFSET = 44 };
    if (vm_options.java_home && !usable(vm_options.java_home))
        return error_input(error, "--jdk names %s, which is not a JDK %s", vm_options.java_home,
                           RELEASE_VERSIONS);
    const char *named = vm_options.java_home ? vm_options.java_home : getenv("JAVA_HOME");
    bool is_named = named && *named;
    if (is_named && !version_of(named))
        return error_input(error, "JAVA_HOME is %s, which is not a JDK", named);
    Symbol home = is_named ? usable(named) : NULL;
    if (!home && !(home = search_path()) && !(home = search_system()))
        return error_environment(error,
                                 "heapsift-vm needs the class library of a JDK %s, and found none. "
                                 "Install openjdk-17-jre-headless, or set JAVA_HOME",
                                 RELEASE_VERSIONS);
    vm_options.java_home = home;
    *version = version_of(home);
    release = release_of(home);
    classfile_newest_version = release->version + CLASSFILE_VERSION_OFFSET;
    return jimage_open(symbol_format("%s/lib/modules", home), native_memory_hint(ROOM_FOR_IMAGE), error);
}

void jdk_print_version(FILE *out) {
    Symbol version = version_of(vm_options.java_home),
           date = release_value(vm_options.java_home, "JAVA_VERSION_DATE");
    fprintf(out, out == stdout ? "openjdk %s" : "openjdk version \"%s\"", version);
    if (date) fprintf(out, " %s", date);
    fprintf(out, "\nheapsift-vm %s, 64-Bit, on the class library of OpenJDK %s in %s\n", HEAPSIFT_VERSION,
            version, vm_options.java_home);
    fflush(out);
}

// Links all that is in one folder from a new one, but for the entry named `own`.
static bool link_entries(const char *from, const char *to, const char *own, Error *error) {
    if (mkdir(to, 0777) != 0) return error_errno(error, "Cannot create %s", to);
    DIR *folder = opendir(from);
    if (!folder) return error_errno(error, "Cannot read %s", from);
    bool linked = true;
    for (const struct dirent *entry; linked && (entry = readdir(folder));)
        if (*entry->d_name != '.' && strcmp(entry->d_name, own) != 0)
            linked = symlink(symbol_format("%s/%s", from, entry->d_name),
                             symbol_format("%s/%s", to, entry->d_name)) == 0 ||
                     error_errno(error, "Cannot create a link in %s", to);
    closedir(folder);
    return linked;
}

static void print_shell_word(FILE *out, const char *word) {
    fputs(" '", out);
    for (; *word; word++) fprintf(out, *word == '\'' ? "'\\%c'" : "%c", *word);
    fputc('\'', out);
}

bool jdk_create_home(const char *folder, Error *error) {
    Symbol program = real_path(OS_PROGRAM_LINK), java = symbol_format("%s/bin/java", folder);
    if (!program) return error_errno(error, "Cannot find heapsift-vm's own file");
    Output script;
    if (!link_entries(vm_options.java_home, folder, "bin", error) ||
        !link_entries(symbol_format("%s/bin", vm_options.java_home), symbol_format("%s/bin", folder), "java",
                      error) ||
        !output_open(&script, java, 0, error))
        return false;
    fputs("#!/bin/sh\nexec", script.stream);
    print_shell_word(script.stream, program);
    print_shell_word(script.stream, symbol_format("--jdk=%s", vm_options.java_home));
    fputs(" \"$@\"\n", script.stream);
    return output_commit(&script, error) &&
           (chmod(java, 0755) == 0 || error_errno(error, "Cannot make %s executable", java));
}
