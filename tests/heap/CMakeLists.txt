heapsift_end_to_end_test(corpus test_corpus.py)
heapsift_end_to_end_test(sizes test_sizes.py)
heapsift_end_to_end_test(commands test_commands.py)
heapsift_end_to_end_test(index test_index.py)
