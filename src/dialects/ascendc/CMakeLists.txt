add_library(tilehost_ascendc_headers INTERFACE)
target_include_directories(tilehost_ascendc_headers INTERFACE "${PROJECT_BINARY_DIR}/include/tilehost/dialects/ascendc/include")
target_link_libraries(tilehost_ascendc_headers INTERFACE tilehost_ascend_headers)
tilehost_layer(ascendc tilehost_ascendc_headers)

# The vendor's other header names, each of which is one line.
set(aliases "${PROJECT_BINARY_DIR}/include/tilehost-ascendc")
target_include_directories(tilehost_ascendc_headers INTERFACE "${aliases}")

set(interfaces
  atomic block_sync cache common data_copy determine_compute_sync dump_tensor fixpipe list_tensor mm proposal scalar
  set_atomic swap_mem sys_var utils vec_bilinearinterpolation vec_binary vec_binary_scalar vec_brcb vec_cmpsel
  vec_createvecindex vec_duplicate vec_gather vec_gather_mask vec_mulcast vec_reduce vec_scatter vec_ternary_scalar
  vec_transpose vec_unary vec_vconv)
list(TRANSFORM interfaces REPLACE "(.+)" "kernel_operator_\\1_intf")
set(structs aipp binary brcb data_copy fixpipe gather mm proposal transpose unary vdeq)
list(TRANSFORM structs PREPEND kernel_struct_)
set(names ${interfaces} ${structs} kernel_basic_intf kernel_cube_intf kernel_vec_intf kernel_operator_intf
  kernel_operator_layout kernel_operator_tensor_trait kernel_prof_trace_intf kernel_tensor kernel_tpipe)
list(TRANSFORM names PREPEND basic_api/ OUTPUT_VARIABLE in_folder)
foreach(name IN LISTS names in_folder ITEMS
    basic_api/kernel_common basic_api/kernel_type kernel_tiling/kernel_tiling
    utils/debug/asc_assert utils/debug/asc_dump utils/debug/asc_printf utils/debug/asc_time
    utils/std/algorithm utils/std/cmath utils/std/tuple utils/std/type_traits utils/std/utility)
  file(CONFIGURE OUTPUT "${aliases}/${name}.h" CONTENT "#include <kernel_operator.h>\n")
endforeach()

function(host_header header)
  foreach(name IN LISTS ARGN)
    file(CONFIGURE OUTPUT "${aliases}/${name}.h" CONTENT "#include \"tilehost/dialects/ascendc/host/${header}.hpp\"\n")
  endforeach()
endfunction()
host_header(tiling_api tiling/tiling_api adv_api/tiling_api)
host_header(platform tiling/platform/platform_ascendc utils/tiling/platform/platform_ascendc)
host_header(tiling_data register/tilingdata_base)

foreach(name lib/matmul_intf lib/matrix/matmul/matmul lib/matrix/matmul/tiling lib/hccl/hccl adv_api/matmul/matmul_intf
    adv_api/matmul_intf adv_api/hccl/hccl adv_api/pad/broadcast adv_api/reduce/reduce adv_api/reduce/sum)
  file(CONFIGURE OUTPUT "${aliases}/${name}.h"
    CONTENT "#error \"${name}.h is part of Ascend C's high-level API, which is not implemented\"\n")
endforeach()
foreach(name cpu_debug_launch tikicpulib)
  file(CONFIGURE OUTPUT "${aliases}/${name}.h"
    CONTENT "#error \"${name}.h belongs to the vendor's CPU debugger: build as for the device, without ASCENDC_CPU_DEBUG\"\n")
endforeach()

# A project may have headers of its own with these names.
foreach(name kernel_common kernel_event kernel_log kernel_macros kernel_type kernel_utils)
  file(CONFIGURE OUTPUT "${aliases}/${name}.h" CONTENT
    "#if __has_include_next(<${name}.h>)\n#include_next <${name}.h>\n#else\n#include <kernel_operator.h>\n#endif\n")
endforeach()
