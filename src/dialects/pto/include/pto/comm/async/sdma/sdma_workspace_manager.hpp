// The host's side of TPREFETCH_ASYNC.
#pragma once

#include <acl/acl.h>

namespace pto::comm::sdma {

class SdmaWorkspaceManager {
 public:
  SdmaWorkspaceManager() = default;
  SdmaWorkspaceManager(const SdmaWorkspaceManager&) = delete;
  ~SdmaWorkspaceManager() { Finalize(); }

  bool Init() {
    return workspace_ != nullptr || aclrtMalloc(&workspace_, kBytes, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS;
  }
  void* GetWorkspaceAddr() const { return workspace_; }

  void Finalize() {
    if (workspace_ != nullptr) aclrtFree(workspace_);
    workspace_ = nullptr;
  }

 private:
  // Nothing is kept in it.
  static constexpr size_t kBytes = 32;

  void* workspace_ = nullptr;
};

}  // namespace pto::comm::sdma
