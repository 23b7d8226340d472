pkg_check_modules(FFI REQUIRED IMPORTED_TARGET libffi)

add_library(vm STATIC
  classfile/attributes.c classfile/boot_path.c classfile/descriptor.c classfile/flow.c classfile/format.c classfile/jimage.c
  classfile/opcodes.c classfile/parser.c classfile/pool.c classfile/symbol.c
  verify/instructions.c verify/locals.c verify/stack_map.c verify/types.c verify/verify.c
  runtime/backtrace.c runtime/class.c runtime/define.c runtime/dispatch.c runtime/exceptions.c
  runtime/initialize.c runtime/known.c runtime/layout.c runtime/loader.c runtime/method_handles.c
  runtime/monitor.c runtime/object.c runtime/options.c runtime/resolve.c runtime/scheduler.c runtime/strings.c
  runtime/jni_refs.c runtime/release.c runtime/thread.c
  interp/calls.c interp/frames.c interp/interpreter.c interp/intrinsics.c interp/link.c interp/null_message.c
  interp/continuation.c interp/translate.c
  gc/basic.c gc/cards.c gc/cms.c gc/compact.c gc/evacuate.c gc/free_list.c gc/g1.c gc/generations.c gc/heap.c
  gc/history.c gc/mark.c gc/parallel.c gc/references.c gc/regions.c gc/serial.c gc/space.c gc/trace.c
  gc/pools.c gc/verify.c gc/work.c
  natives/array.c natives/assertions.c natives/callers.c natives/class.c natives/invoke.c natives/loader.c
  natives/management.c natives/memory.c natives/natives.c natives/object.c natives/properties.c
  natives/reflect.c natives/signals.c natives/stack.c natives/system.c natives/thread.c natives/unsafe.c
  natives/agents.c
  natives/memory_beans.c natives/stack_walk.c natives/thread_beans.c natives/virtual_thread.c
  jni/arrays.c jni/calls.c jni/elf.c jni/entry_points.c jni/env.c jni/libraries.c jni/members.c jni/objects.c
  jni/repeatable.c jni/repeatable_files.c jni/repeatable_sockets.c jni/repeatable_waits.c
  diag/diag.c diag/dump.c diag/events.c diag/gc_text.c diag/log.c
  launcher/arguments.c launcher/boot.c launcher/defaults.c launcher/hotspot_flags.c launcher/jdk.c
  launcher/words.c
)
target_link_libraries(vm PUBLIC base PRIVATE hprof PkgConfig::CJSON PkgConfig::XXHASH PkgConfig::FFI ${CMAKE_DL_LIBS})
# Java's arithmetic wraps and is never fused, and one heap word is read as many types.
target_compile_options(vm PUBLIC -fwrapv -ffp-contract=off -fno-strict-aliasing -fno-math-errno)
if(HEAPSIFT_SANITIZE MATCHES address)
  # The heap lies at low addresses, and AddressSanitizer's own tables start at 2 GB.
  target_compile_definitions(vm PRIVATE HEAPSIFT_SMALL_DEFAULT_HEAP)
endif()
# Packing neighbouring slots into vectors stalls the loads that follow.
# A handler that straddles two of the processor's fetch blocks costs a tenth of the speed, and which ones do
# would otherwise change with every edit. Clang has no such flag, and clang-tidy reads these too.
set_source_files_properties(interp/interpreter.c PROPERTIES COMPILE_OPTIONS
  "-fno-tree-vectorize;$<$<C_COMPILER_ID:GNU>:-falign-functions=64;-falign-labels=32;-Wno-ignored-optimization-argument>")

add_executable(heapsift-vm launcher/main.c)
target_link_libraries(heapsift-vm PRIVATE vm)
install(TARGETS heapsift-vm)

set(page ${CMAKE_CURRENT_BINARY_DIR}/heapsift-vm.1)
add_custom_command(TARGET heapsift-vm POST_BUILD BYPRODUCTS ${page}
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:heapsift-vm> -DPAGE=${page} -P ${CMAKE_CURRENT_SOURCE_DIR}/ManPage.cmake)
install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
