// Host calls on streams and events.
#include <chrono>

#include "runtime/rt.h"
#include "tilehost/device/stream.hpp"
#include "tilehost/dialects/ascend/acl_status.hpp"
#include "tilehost/dialects/ascend/cce.hpp"

namespace device = tilehost::device;
using tilehost::ascend::answer;
using tilehost::ascend::check_stream;
using tilehost::ascend::refuse_null;
using tilehost::ascend::stream_id;

namespace {

struct Event {
  device::StreamClock mark;
  std::chrono::steady_clock::time_point time;
};

Event& event_of(aclrtEvent event) { return *static_cast<Event*>(event); }

}  // namespace

// A handle is its stream's number.
std::uint32_t tilehost::ascend::stream_id(void* stream) {
  return stream == nullptr ? device::kDefaultStream
                           : static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(stream));
}

aclError tilehost::ascend::check_stream(const char* call, aclrtStream stream) {
  if (stream_id(stream) != device::kHost && device::is_stream(stream_id(stream))) return ACL_SUCCESS;
  return refuse(ACL_ERROR_RT_STREAM_CONTEXT, call, "the stream was destroyed or never created");
}

aclError aclrtCreateStream(aclrtStream* stream) {
  if (stream == nullptr) return refuse_null(__func__);
  *stream = reinterpret_cast<aclrtStream>(std::uintptr_t{device::create_stream()});
  return ACL_SUCCESS;
}

aclError aclrtDestroyStream(aclrtStream stream) {
  if (stream_id(stream) == device::kDefaultStream) return refuse_null(__func__);
  const aclError status = check_stream(__func__, stream);
  if (status == ACL_SUCCESS) device::destroy_stream(stream_id(stream));
  return status;
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  const aclError status = check_stream(__func__, stream);
  if (status == ACL_SUCCESS) device::synchronize(stream_id(stream));
  return status;
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, std::int32_t /*milliseconds*/) {
  return aclrtSynchronizeStream(stream);
}

aclError aclrtCreateEvent(aclrtEvent* event) {
  if (event == nullptr) return refuse_null(__func__);
  *event = new Event;
  return ACL_SUCCESS;
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  if (event == nullptr) return refuse_null(__func__);
  delete &event_of(event);
  return ACL_SUCCESS;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  const aclError status = event == nullptr ? refuse_null(__func__) : check_stream(__func__, stream);
  if (status == ACL_SUCCESS)
    event_of(event) = {device::mark_stream(stream_id(stream)), std::chrono::steady_clock::now()};
  return status;
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  if (event == nullptr) return refuse_null(__func__);
  device::await_mark(device::kHost, event_of(event).mark);
  return ACL_SUCCESS;
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  const aclError status = event == nullptr ? refuse_null(__func__) : check_stream(__func__, stream);
  if (status == ACL_SUCCESS) device::await_mark(stream_id(stream), event_of(event).mark);
  return status;
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  if (start == nullptr || end == nullptr) return refuse_null(__func__);
  const std::chrono::duration<float, std::milli> elapsed = event_of(end).time - event_of(start).time;
  return answer(__func__, milliseconds, elapsed.count());
}

rtError_t rtStreamCreate(rtStream_t* stream, std::int32_t /*priority*/) { return aclrtCreateStream(stream); }

rtError_t rtStreamDestroy(rtStream_t stream) { return aclrtDestroyStream(stream); }

rtError_t rtStreamSynchronize(rtStream_t stream) { return aclrtSynchronizeStream(stream); }
