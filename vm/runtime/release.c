#include "vm/runtime/release.h"

#include "base/memory.h"

#include <string.h>

#define OBJECT "Ljava/lang/Object;"
#define WALKER "java/lang/StackStreamFactory$AbstractStackWalker"

// clang-format off
#define FIELDS_OF_ALL \
    {"java/lang/ClassLoader", "vmLoader", "J"}, {"java/lang/Module", "vmModule", "J"}, \
    {"java/lang/invoke/MemberName", "vmTarget", "J"}, {"java/lang/StackFrameInfo", "spare", "S"}, \
    {"java/lang/InternalError", "spare", "Z"}, \
    {"java/lang/Class", "vmClass", "J"}, {"java/lang/Class", "spare", "J"}, {"java/lang/Class", "vmSize", "I"}, \
    {"java/lang/Class", "vmStaticRefs", "I"}, {"java/lang/Class", "vmConstants", OBJECT}

#define FIELDS_UNTIL_21 \
    {"java/lang/Class", "vmDomain", OBJECT}, {"java/lang/Class", "vmSigners", OBJECT}, \
    {"java/lang/invoke/MethodHandleNatives$CallSiteContext", "spare", "J"}, \
    {"java/lang/invoke/MethodHandleNatives$CallSiteContext", "spare", "J"}

#define FIELDS_SINCE_21 \
    {"java/lang/Thread", "spare", "J"}, {"java/lang/Thread", "spare", "I"}, {"java/lang/Thread", "spare", "Z"}, \
    {"java/lang/Thread", "spare", "S"}, \
    {"jdk/internal/vm/StackChunk", "spare", OBJECT}, {"jdk/internal/vm/StackChunk", "spare", "B"}, \
    {"jdk/internal/vm/StackChunk", "vmRefs", "J"}, {"jdk/internal/vm/StackChunk", "vmSize", "I"}, \
    {"jdk/internal/vm/StackChunk", "spare", "B"}

#define NATIVES_SINCE_21 \
    {"java/lang/Object", "wait0", "wait"}, {"java/lang/Thread", "yield0", "yield"}, \
    {"java/lang/StackTraceElement", "initStackTraceElements", "initFromBacktrace"}

static const Release JAVA_17 = {
    .version = 17,
    .members = (const Rename[]){
        {"", "ThreadFields", "java/lang/Thread"}, {"Thread", "holder", NULL},
        {"", "VirtualThread", NULL}, {"", "Continuation", NULL}, {"", "StackChunk", NULL},
        {"Class", "modifiers", NULL}, {"Class", "primitive", NULL},
        {"DirectByteBuffer", "(JJ)V", "(JI)V"},
        {0}},
    .natives = (const Rename[]){{0}},
    .added_fields = (const AddedField[]){FIELDS_OF_ALL, FIELDS_UNTIL_21, {0}},
    .properties = (const char *const[]){"java.vm.specification.version", "17", NULL},
    .source_launcher = "jdk.compiler/com.sun.tools.javac.launcher.Main",
    .links_by_index = true,
};

static const Release JAVA_21 = {
    .version = 21,
    .members = (const Rename[]){
        {"Class", "modifiers", NULL}, {"Class", "primitive", NULL}, {"ThreadGroup", "add", NULL},
        {0}},
    .natives = (const Rename[]){
        NATIVES_SINCE_21,
        {"java/lang/Thread", "sleep0", "sleepNanos0"}, {WALKER, "callStackWalk", "walkContinuation"},
        {0}},
    .added_fields = (const AddedField[]){FIELDS_OF_ALL, FIELDS_UNTIL_21, FIELDS_SINCE_21, {0}},
    .properties = (const char *const[]){"java.vm.specification.version", "21", NULL},
    .source_launcher = "jdk.compiler/com.sun.tools.javac.launcher.Main",
    .main_takes_nothing = "mainType",
};

static const Release JAVA_25 = {
    .version = 25,
    .members = (const Rename[]){
        {"", "Accessor", "jdk/internal/reflect/MethodAccessorImpl"},
        {"Class", "vmDomain", "protectionDomain"}, {"Class", "vmSigners", "signers"}, {"ThreadGroup", "add", NULL},
        {0}},
    .natives = (const Rename[]){
        NATIVES_SINCE_21,
        {WALKER, "callStackWalk", "walkCounting"}, {WALKER, "fetchStackFrames", "fetchCounting"},
        {"java/lang/StackTraceElement", "initStackTraceElement", "initFromResolvedMethod"},
        {0}},
    .added_fields = (const AddedField[]){
        FIELDS_OF_ALL, FIELDS_SINCE_21,
        {"java/lang/Class", "spare", OBJECT}, {"java/lang/VirtualThread", "spare", "J"},
        {"java/lang/invoke/CallSite", "spare", "J"}, {"java/lang/invoke/CallSite", "spare", "J"},
        {"java/lang/invoke/ResolvedMethodName", "vmTarget", "J"},
        {0}},
    // Each virtual thread that waits in a monitor keeps its carrier, and the scheduler adds another.
    .properties = (const char *const[]){"java.vm.specification.version", "25",
                                        "jdk.virtualThreadScheduler.maxPoolSize", "32767", NULL},
    .source_launcher = "jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher",
    .main_takes_nothing = "noArgMain",
    .references_first = true,
    .unmounts_in_monitors = true,
};
// clang-format on

static const Release *const RELEASES[] = {&JAVA_17, &JAVA_21, &JAVA_25};
const char RELEASE_VERSIONS[] = "17, 21 or 25";
const Release *release = &JAVA_17;

const Release *release_find(unsigned version) {
    for (size_t i = 0; i < COUNT_OF(RELEASES); i++)
        if (RELEASES[i]->version == version) return RELEASES[i];
    return NULL;
}

const char *release_rename(const Rename *list, const char *owner, const char *member, const char *usual) {
    for (const Rename *row = list; row->owner; row++)
        if (strcmp(row->member, member) == 0 && strcmp(row->owner, owner) == 0) return row->name;
    return usual;
}
