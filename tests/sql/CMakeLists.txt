heapsift_end_to_end_test(sql test_sql.py)
heapsift_end_to_end_test(packed_dumps test_packed.py)
heapsift_unit_test(exhaustion SOURCES test_exhaustion.c ${PROJECT_SOURCE_DIR}/analyzer/sql/extension.c
                   LIBRARIES index sql_tables sample_heap)
target_link_options(test_exhaustion PRIVATE LINKER:--wrap=calloc,--wrap=reallocarray)
