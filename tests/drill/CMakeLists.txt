heapsift_end_to_end_test(collections test_collections.py)
# One process for these, so that the programs that they share are compiled and dumped once.
heapsift_end_to_end_test(drill "test_explore.py;test_threads.py;test_waste.py;test_secrets.py;test_analyze_page.py")
heapsift_end_to_end_test(secrets "test_shadows.py;test_server.py")
heapsift_end_to_end_test(questions "test_questions.py;test_contents.py")
heapsift_end_to_end_test(serving test_serving.py)
heapsift_end_to_end_test(languages test_languages.py)
