heapsift_unit_test(gc_table SOURCES test_table.c LIBRARIES gclog)
target_compile_definitions(test_gc_table PRIVATE GC_LOGS="${PROJECT_SOURCE_DIR}/fixtures/gclogs")

heapsift_end_to_end_test(gc_counts test_counts.py)
heapsift_end_to_end_test(gc_findings test_findings.py)
heapsift_end_to_end_test(gc_input test_input.py)
heapsift_end_to_end_test(gc_exports test_exports.py)
heapsift_end_to_end_test(gc_tuning test_tuning.py)
