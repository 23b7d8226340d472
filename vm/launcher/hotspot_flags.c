// HotSpot's flags that this VM has nothing for, but that launch scripts and build tools pass.
#include "vm/launcher/launcher.h"

#include "base/text.h"
#include "vm/classfile/symbol.h"

#include <stdio.h>
#include <string.h>

// These cannot change a result here. Each is a pattern for the whole option or, without a dash, for the name
// of an -XX flag with any value.
// clang-format off
static const char *const HARMLESS[] = {
    // Compilers.
    "-Xint", "-Xmixed", "-Xcomp", "-Xbatch", "-server", "-client", "Tiered*", "Tier*Threshold", "CICompilerCount*",
    "Compile*", "BackgroundCompilation", "*CodeCache*", "*CodeHeapSize", "*Inline*", "DoEscapeAnalysis",
    "OmitStackTraceInFastThrow", "OptimizeStringConcat", "UseCountedLoopSafepoints", "LoopStripMiningIter",
    "DebugNonSafepoints", "PreserveFramePointer", "UseAVX", "UseSSE", "*JVMCI*",
    // Class data sharing.
    "-Xshare:off", "-Xshare:auto", "-Xshare:on", "SharedArchiveFile", "AutoCreateSharedArchive", "UseSharedSpaces",
    // The program's classes are verified whatever these say, since the collector relies on it.
    "-noverify", "-Xverify*", "BytecodeVerification*", "-Xcheck:jni", "-Xdiag",
    // Pages, locks and the process.
    "AlwaysPreTouch*", "UseLargePages", "LargePageSizeInBytes", "UseTransparentHugePages", "UseNUMA*", "*BiasedLocking*",
    "UseCondCardMark", "UseThreadPriorities", "ThreadPriorityPolicy", "MaxFDLimit", "UsePerfData",
    "PerfDisableSharedMem", "DisableAttachMechanism", "EnableDynamicAgentLoading", "Unlock*VMOptions", "ErrorFile",
    "OnError", "CreateCoredumpOnCrash", "ShowMessageBoxOnError", "GuaranteedSafepointInterval", "StringTableSize",
    // These ask for what the VM does anyway.
    "-XX:+UseCompressedOops", "-XX:+UseCompressedClassPointers", "-XX:-UseCompactObjectHeaders",
    "-XX:ObjectAlignmentInBytes=8", "-XX:+CompactStrings", "-XX:+UseTLAB", "-XX:+ResizeTLAB",
    "-XX:-UseZGC", "-XX:-UseShenandoahGC",
    "-XX:-UseStringDeduplication", "-XX:NativeMemoryTracking=off", "--finalization=enabled",
};

// These would change when HotSpot collects or what it reports, so the user is told.
static const char *const UNHEEDED[] = {
    "G1*", "CMS*", "UseCMS*", "ConcGCThreads", "UseDynamicNumberOfGCThreads", "ParallelRefProcEnabled",
    "ExplicitGCInvokesConcurrent", "ScavengeBeforeFullGC", "GCPauseIntervalMillis", "AdaptiveSizePolicyWeight",
    "NewSize", "InitialTenuringThreshold", "M*HeapFreeRatio", "M*MetaspaceFreeRatio", "MinHeapSize",
    "SoftMaxHeapSize", "CompressedClassSpaceSize", "*StringDeduplication*", "Print*", "OnOutOfMemoryError",
    "CrashOnOutOfMemoryError", "HeapDumpGzipLevel", "NativeMemoryTracking", "*FlightRecord*", "-Xrs",
    "MaxJavaStackTraceDepth", "*TLABSize", "--illegal-access=*",
};
// clang-format on

static bool lists(const char *const *patterns, size_t count, const char *word) {
    const char *name = "";
    if (text_starts_with(word, "-XX:")) name = word + 4 + (word[4] == '+' || word[4] == '-');
    name = symbol_of(name, strcspn(name, "=:"));
    for (size_t i = 0; i < count; i++)
        if (text_matches(patterns[i], *patterns[i] == '-' ? word : name)) return true;
    return false;
}

bool hotspot_flag_skip(const char *word) {
    if (lists(HARMLESS, COUNT_OF(HARMLESS), word)) return true;
    if (!lists(UNHEEDED, COUNT_OF(UNHEEDED), word)) return false;
    fprintf(stderr, "heapsift-vm warning: %s has no effect here\n", word);
    return true;
}
