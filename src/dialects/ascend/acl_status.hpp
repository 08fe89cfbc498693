// How a host call refuses.
#pragma once

#include <string>

#include "acl/acl.h"

namespace tilehost::ascend {

// Keeps the reason for aclGetRecentErrMsg and returns `code`. Few programs look at either, so it is also a warning.
aclError refuse(aclError code, const char* call, const std::string& reason);

inline aclError refuse_null(const char* call) { return refuse(ACL_ERROR_INVALID_PARAM, call, "a pointer is null"); }

// Hands a result to the caller.
template <typename T, typename Value>
aclError answer(const char* call, T* result, Value value) {
  if (result == nullptr) return refuse_null(call);
  *result = static_cast<T>(value);
  return ACL_SUCCESS;
}

aclError check_stream(const char* call, aclrtStream stream);

}  // namespace tilehost::ascend
