// Host calls that allocate, copy and fill memory.
#include <fmt/format.h>

#include <cstdlib>

#include "tilehost/device/global_memory.hpp"
#include "tilehost/device/host_lock.hpp"
#include "tilehost/dialects/ascend/acl_status.hpp"
#include "tilehost/dialects/ascend/cce.hpp"

namespace device = tilehost::device;
using device::Side;
using tilehost::ascend::check_stream;
using tilehost::ascend::refuse;
using tilehost::ascend::refuse_null;
using tilehost::ascend::stream_id;

namespace {

constexpr std::size_t kBlock = 32;
// The vendor's own tests load whole tiles from smaller buffers, and count on the rest being zero.
constexpr std::size_t kReadableBeyond = 512;

template <typename Allocate>
aclError allocate_with(const char* call, void** pointer, std::size_t bytes, Allocate allocate) {
  if (pointer == nullptr) return refuse_null(call);
  *pointer = nullptr;
  if (bytes == 0) return refuse(ACL_ERROR_INVALID_PARAM, call, "the size is 0");
  *pointer = allocate();
  if (*pointer != nullptr) return ACL_SUCCESS;
  return refuse(ACL_ERROR_RT_MEMORY_ALLOCATION, call, fmt::format("this machine cannot spare {} bytes", bytes));
}

aclError allocate_device(const char* call, void** pointer, std::size_t bytes, std::size_t spare) {
  return allocate_with(call, pointer, bytes, [&] {
    return device::allocate(bytes, (bytes + kBlock - 1) / kBlock * kBlock + spare, kReadableBeyond);
  });
}

aclError check_destination(const char* call, const void* to, std::size_t room, std::size_t bytes) {
  if (to == nullptr) return refuse_null(call);
  if (bytes <= room) return ACL_SUCCESS;
  return refuse(ACL_ERROR_INVALID_PARAM, call, fmt::format("{} bytes do not fit in {}", bytes, room));
}

aclError copy(const char* call, device::StreamId stream, void* to, std::size_t room, const void* from,
              std::size_t bytes, aclrtMemcpyKind kind) {
  if (bytes == 0) return ACL_SUCCESS;
  const aclError status = from == nullptr ? refuse_null(call) : check_destination(call, to, room, bytes);
  if (status != ACL_SUCCESS) return status;
  const auto side = [kind](aclrtMemcpyKind one_way) {
    return kind == one_way || kind == ACL_MEMCPY_DEVICE_TO_DEVICE ? Side::kDevice : Side::kInferred;
  };
  device::transfer(call, stream, to, side(ACL_MEMCPY_HOST_TO_DEVICE), from, side(ACL_MEMCPY_DEVICE_TO_HOST), bytes);
  return ACL_SUCCESS;
}

aclError fill(const char* call, device::StreamId stream, void* to, std::size_t room, int value, std::size_t bytes) {
  const aclError status = check_destination(call, to, room, bytes);
  if (status == ACL_SUCCESS) device::fill(call, stream, to, value, bytes);
  return status;
}

}  // namespace

aclError aclrtMalloc(void** pointer, std::size_t bytes, aclrtMemMallocPolicy /*policy*/) {
  return allocate_device(__func__, pointer, bytes, kBlock);
}

aclError aclrtMallocAlign32(void** pointer, std::size_t bytes, aclrtMemMallocPolicy /*policy*/) {
  return allocate_device(__func__, pointer, bytes, 0);
}

aclError aclrtFree(void* pointer) {
  if (pointer == nullptr) return refuse_null(__func__);
  if (device::release(pointer)) return ACL_SUCCESS;
  return refuse(ACL_ERROR_INVALID_PARAM, __func__,
                fmt::format("{} is not the start of a live device allocation", pointer));
}

// Zeroed, since programs compare bytes of it that they never wrote.
aclError aclrtMallocHost(void** pointer, std::size_t bytes) {
  return allocate_with(__func__, pointer, bytes, [&] { return std::calloc(bytes, 1); });
}

aclError aclrtFreeHost(void* pointer) {
  if (pointer == nullptr) return refuse_null(__func__);
  const auto lock = device::lock_device();
  if (device::find_allocation(pointer) != nullptr)
    return refuse(ACL_ERROR_INVALID_PARAM, __func__, "this is device memory");
  std::free(pointer);
  return ACL_SUCCESS;
}

aclError aclrtMemcpy(void* to, std::size_t room, const void* from, std::size_t bytes, aclrtMemcpyKind kind) {
  return copy(__func__, device::kHost, to, room, from, bytes, kind);
}

aclError aclrtMemcpyAsync(void* to, std::size_t room, const void* from, std::size_t bytes, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  const aclError status = check_stream(__func__, stream);
  return status == ACL_SUCCESS ? copy(__func__, stream_id(stream), to, room, from, bytes, kind) : status;
}

aclError aclrtMemset(void* to, std::size_t room, std::int32_t value, std::size_t bytes) {
  return fill(__func__, device::kHost, to, room, value, bytes);
}

aclError aclrtMemsetAsync(void* to, std::size_t room, std::int32_t value, std::size_t bytes, aclrtStream stream) {
  const aclError status = check_stream(__func__, stream);
  return status == ACL_SUCCESS ? fill(__func__, stream_id(stream), to, room, value, bytes) : status;
}

// The device's L2 cache is coherent, so managing it changes speed alone.
aclError aclrtCmoAsync(void* pointer, std::size_t /*bytes*/, aclrtCmoType /*type*/, aclrtStream stream) {
  return pointer == nullptr ? refuse_null(__func__) : check_stream(__func__, stream);
}
