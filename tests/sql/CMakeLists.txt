heapsift_end_to_end_test(sql test_sql.py)
heapsift_end_to_end_test(packed_dumps test_packed.py)
