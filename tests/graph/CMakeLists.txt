heapsift_unit_test(graph SOURCES naive.c sample.c test_graph.c LIBRARIES index)
