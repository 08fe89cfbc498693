tilehost_test(numeric mpfr)
target_compile_definitions(numeric_test PRIVATE TABLE_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/ml_dtypes_table.py")
# Tens of millions of scalar conversions.
set_source_files_properties(mpfr_test.cpp PROPERTIES COMPILE_OPTIONS -O2)
