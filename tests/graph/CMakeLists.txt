add_library(sample_heap STATIC sample.c)
target_link_libraries(sample_heap PUBLIC hprof)
heapsift_unit_test(graph SOURCES naive.c test_graph.c LIBRARIES index sample_heap)
heapsift_end_to_end_test(unlisted_roots test_unlisted_roots.py)
