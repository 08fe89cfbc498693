tilehost_test(engine_convert)
# Hundreds of millions of scalar conversions.
set_source_files_properties(formats_test.cpp PROPERTIES COMPILE_OPTIONS -O2)
