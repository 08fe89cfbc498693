#include "tilehost/dialects/ascend/acl_status.hpp"

#include <fmt/core.h>

#include <utility>

#include "tilehost/device/finding.hpp"

namespace {

thread_local std::string recent_message;
thread_local aclError recent_code = ACL_SUCCESS;

}  // namespace

aclError tilehost::ascend::refuse(aclError code, const char* call, const std::string& reason) {
  recent_message = fmt::format("{} failed: {}", call, reason);
  device::report(
      {.kind = device::FindingKind::kConstraint, .severity = device::Severity::kWarning, .text = recent_message});
  return recent_code = code;
}

const char* aclGetRecentErrMsg() { return recent_message.empty() ? nullptr : recent_message.c_str(); }

aclError aclrtGetLastError(aclrtLastErrLevel /*level*/) { return std::exchange(recent_code, ACL_SUCCESS); }
