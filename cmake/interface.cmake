# Run as a script: writes the linker's version script OUTPUT, named after the contents of HEADERS.
#
# Kernels inline those headers, so a program that was compiled with others would compute wrongly. With this, the loader
# refuses it. The C interfaces, such as ACL's, are stable and get no version.
foreach(header IN LISTS HEADERS)
  file(MD5 "${header}" digest)
  string(APPEND digests ${digest})
endforeach()
string(MD5 digest "${digests}")
string(SUBSTRING ${digest} 0 12 digest)
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT "RECOMPILE_FOR_THIS_TILEHOST_${digest} { global: _ZN8tilehost*; };\n")
