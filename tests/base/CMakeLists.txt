heapsift_unit_test(output SOURCES test_output.c LIBRARIES base)
heapsift_unit_test(nearest SOURCES test_nearest.c LIBRARIES base)
heapsift_unit_test(parse SOURCES test_parse.c LIBRARIES base)
heapsift_unit_test(progress SOURCES test_progress.c LIBRARIES base util)
