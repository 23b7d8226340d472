add_library(sample_heap STATIC sample.c)
target_link_libraries(sample_heap PUBLIC hprof)
heapsift_unit_test(graph SOURCES naive.c test_graph.c LIBRARIES index sample_heap)
