heapsift_unit_test(vm_classfile SOURCES test_classfile.c LIBRARIES vm)
heapsift_unit_test(vm_spaces SOURCES test_spaces.c LIBRARIES vm)

heapsift_end_to_end_test(vm_suite test_suite.py)
heapsift_end_to_end_test(vm_launcher test_launcher.py)
heapsift_end_to_end_test(vm_memory test_memory.py)
heapsift_end_to_end_test(vm_collectors test_collectors.py)
heapsift_end_to_end_test(vm_dumps test_dumps.py)
heapsift_end_to_end_test(vm_layers test_layers.py)
