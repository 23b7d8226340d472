heapsift_unit_test(shrinking SOURCES test_shrinking.c LIBRARIES graph sample_heap)
heapsift_end_to_end_test(dialects test_dialects.py)
heapsift_end_to_end_test(damage test_damage.py)
heapsift_end_to_end_test(android test_android.py)
