heapsift_end_to_end_test(verdict test_verdict.py)
heapsift_end_to_end_test(scores_jdk17 test_scores.OnJdk17)
heapsift_end_to_end_test(scores_jdk25 test_scores.OnJdk25)
# These take longest, so they start first.
set_tests_properties(scores_jdk17 scores_jdk25 PROPERTIES TIMEOUT 1200 COST 1000)
heapsift_end_to_end_test(history test_history.py)
heapsift_end_to_end_test(circumstances test_circumstances.py)
