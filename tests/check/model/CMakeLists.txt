tilehost_test(check)
# The brute-force oracles need it.
set_source_files_properties(happens_before_test.cpp geometry_test.cpp PROPERTIES COMPILE_OPTIONS -O1)
