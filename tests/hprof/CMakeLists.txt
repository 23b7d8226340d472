heapsift_unit_test(shrinking SOURCES test_shrinking.c LIBRARIES graph sample_heap)
heapsift_end_to_end_test(dialects test_dialects.py)
