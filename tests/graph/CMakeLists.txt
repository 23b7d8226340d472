add_library(sample_heap STATIC sample.c)
target_link_libraries(sample_heap PUBLIC hprof)
heapsift_unit_test(graph SOURCES naive.c test_graph.c LIBRARIES index sample_heap)
heapsift_end_to_end_test(unlisted_roots test_unlisted_roots.py)
heapsift_end_to_end_test(chains test_chains.py)
heapsift_end_to_end_test(passes test_passes.py)

# tests/bench/run builds it.
add_executable(critical_path EXCLUDE_FROM_ALL ../bench/critical_path.c ${PROJECT_SOURCE_DIR}/cli/main.c)
set_target_properties(critical_path PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(critical_path PRIVATE cli)
foreach(name workers_run turns_wait turns_pass store_lock store_try_lock store_unlock)
  target_link_options(critical_path PRIVATE LINKER:--wrap=${name})
endforeach()
