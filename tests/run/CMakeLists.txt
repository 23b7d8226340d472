heapsift_end_to_end_test(run test_run.py)
