// Host calls about the device itself. There is one device, whatever number a program asks for, and one context.
#include <fmt/core.h>

#include <bit>

#include "runtime/rt.h"
#include "tilehost/device/chip.hpp"
#include "tilehost/device/global_memory.hpp"
#include "tilehost/device/stream.hpp"
#include "tilehost/dialects/ascend/acl_status.hpp"
#include "tilehost/numeric/floats.hpp"

namespace device = tilehost::device;
using tilehost::ascend::answer;
using tilehost::ascend::refuse;
using tilehost::numeric::Half;

namespace {

std::int32_t selected_device = 0;
int the_context = 0;

// Host code does not say which chip it is for, and no other has fewer cores.
const device::Chip& reported_chip() { return device::chip_of(device::Arch::kA2A3); }

}  // namespace

aclError aclInit(const char* /*config_path*/) { return ACL_SUCCESS; }

aclError aclFinalize() { return aclrtSynchronizeDevice(); }

float aclFloat16ToFloat(aclFloat16 value) { return std::bit_cast<Half>(value); }

aclFloat16 aclFloatToFloat16(float value) { return std::bit_cast<aclFloat16>(Half(value)); }

aclError aclrtSetDevice(std::int32_t number) {
  if (number < 0) return refuse(ACL_ERROR_RT_INVALID_DEVICEID, __func__, fmt::format("there is no device {}", number));
  selected_device = number;
  return ACL_SUCCESS;
}

aclError aclrtGetDevice(std::int32_t* number) { return answer(__func__, number, selected_device); }

aclError aclrtResetDevice(std::int32_t /*device*/) { return aclrtSynchronizeDevice(); }

aclError aclrtGetDeviceCount(std::uint32_t* count) { return answer(__func__, count, 1); }

aclError aclrtGetDeviceInfo(std::uint32_t /*device*/, aclrtDevAttr attribute, std::int64_t* value) {
  switch (attribute) {
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
    case ACL_DEV_ATTR_CUBE_CORE_NUM:
      return answer(__func__, value, reported_chip().cube_cores);
    case ACL_DEV_ATTR_VECTOR_CORE_NUM:
      return answer(__func__, value, reported_chip().vector_cores);
  }
  return refuse(ACL_ERROR_INVALID_PARAM, __func__,
                fmt::format("attribute {} is not implemented", static_cast<int>(attribute)));
}

aclError aclrtGetRunMode(aclrtRunMode* mode) { return answer(__func__, mode, ACL_HOST); }

aclError aclrtSynchronizeDevice() {
  device::synchronize_all();
  return ACL_SUCCESS;
}

aclError aclrtCreateContext(aclrtContext* context, std::int32_t number) {
  const aclError status = aclrtSetDevice(number);
  return status == ACL_SUCCESS ? answer(__func__, context, &the_context) : status;
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return context == &the_context ? ACL_SUCCESS : refuse(ACL_ERROR_RT_CONTEXT_NULL, __func__, "that is no context");
}

aclError aclrtDestroyContext(aclrtContext context) {
  device::synchronize_all();
  return aclrtSetCurrentContext(context);
}

aclError aclrtGetCurrentContext(aclrtContext* context) { return answer(__func__, context, &the_context); }

rtError_t rtSetDevice(std::int32_t number) { return aclrtSetDevice(number); }

rtError_t rtGetAiCoreCount(std::uint32_t* count) { return answer(__func__, count, reported_chip().cube_cores); }

rtError_t rtGetC2cCtrlAddr(std::uint64_t* address, std::uint32_t* bytes) {
  constexpr std::uint32_t kBytes = 4096;
  static void* const area = device::allocate(kBytes, kBytes);
  const rtError_t status = answer(__func__, bytes, kBytes);
  return status == RT_ERROR_NONE ? answer(__func__, address, reinterpret_cast<std::uint64_t>(area)) : status;
}
