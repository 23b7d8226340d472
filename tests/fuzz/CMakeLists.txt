# libFuzzer targets. Every build compiles them; one by Clang with HEAPSIFT_SANITIZE=fuzzer-no-link,address,undefined
# also links them, as fuzz_NAME.
function(heapsift_fuzzer name)
  add_library(fuzz_${name}_code OBJECT ${name}.c)
  target_link_libraries(fuzz_${name}_code PUBLIC ${ARGN})
  if(HEAPSIFT_SANITIZE MATCHES fuzzer-no-link)
    add_executable(fuzz_${name})
    target_link_libraries(fuzz_${name} PRIVATE fuzz_${name}_code)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endif()
endfunction()

heapsift_fuzzer(gc_log views)

# These also run in CI, as replay_NAME on seeded inputs.
add_library(fuzz_support STATIC fuzz.c)
target_link_libraries(fuzz_support PUBLIC cli)
foreach(name hprof index budget baseline scenario)
  heapsift_fuzzer(${name} fuzz_support)
endforeach()
heapsift_fuzzer(class_file vm)
foreach(name hprof index budget baseline scenario class_file)
  add_executable(replay_${name} replay.c)
  target_link_libraries(replay_${name} PRIVATE fuzz_${name}_code)
endforeach()
heapsift_end_to_end_test(seeded_fuzzing test_seeded.py)
