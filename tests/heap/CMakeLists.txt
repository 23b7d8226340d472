heapsift_end_to_end_test(corpus test_corpus.py)
heapsift_end_to_end_test(sizes test_sizes.py)
