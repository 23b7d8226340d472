---
# javac, ecj, scalac and kotlinc, run by themselves or in a build tool's JVM.
name: compilers
requires: com.sun.tools.javac org.eclipse.jdt.internal.compiler scala.tools.nsc dotty.tools.dotc org.jetbrains.kotlin.cli

# Its `size` is that of a ring buffer beside this array.
collections:
  - {class: org.eclipse.jdt.internal.compiler.ReadManager, kind: list, parts: units}

causes:
  # A compiler's objects that outlive their compilation may be a leak, so one must be running.
  - through: >
      com.sun.tools.javac.* org.eclipse.jdt.internal.compiler.* scala.tools.nsc.* scala.reflect.internal.* dotty.tools.dotc.*
      org.jetbrains.kotlin.*
    frames: >
      com.sun.tools.javac.main.JavaCompiler.* org.eclipse.jdt.internal.compiler.Compiler.* scala.tools.nsc.Global$Run.*
      dotty.tools.dotc.Run.* org.jetbrains.kotlin.cli.common.CLICompiler.exec*
    in_call: true
    means: needed
    says: &running A compiler is running, and keeps the trees and symbols of all its sources until it has finished.
    if_overflow: &more_heap >
      Give the compiler more heap (`-J-Xmx`, or `-Xmx` in `MAVEN_OPTS`, `org.gradle.jvmargs`, `SBT_OPTS` or `ANT_OPTS`), or
      split the module so that it compiles fewer sources at once.
  # These threads of ecj last for one compilation.
  - through: org.eclipse.jdt.internal.compiler.ReadManager org.eclipse.jdt.internal.compiler.ProcessTaskManager
    means: needed
    sure: true
    says: *running
    if_overflow: *more_heap
