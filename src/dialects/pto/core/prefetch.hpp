// TPREFETCH_ASYNC. It only warms a cache that tilehost does not model, so a request is complete once it is checked.
#pragma once

#include "tilehost/dialects/pto/core/event.hpp"
#include "tilehost/dialects/pto/core/global_tensor.hpp"
#include "tilehost/dialects/pto/core/tile.hpp"

namespace tilehost::pto {

// False, with a finding, if the request breaks a rule.
bool accept_prefetch(GlobalRef tensor, const void* workspace);

}  // namespace tilehost::pto

namespace pto::comm {

struct AsyncSession {
  std::uint8_t* workspace = nullptr;
};

template <typename Scratch>
bool BuildAsyncSession(Scratch& /*scratch*/, std::uint8_t* workspace, AsyncSession& session) {
  session.workspace = workspace;
  return workspace != nullptr;
}

struct AsyncEvent {
  bool accepted = false;

  bool valid() const { return accepted; }
  bool Wait(const AsyncSession& /*session*/) const { return accepted; }
};

}  // namespace pto::comm

namespace pto {

class PrefetchAsyncContext {
 public:
  Tile<TileType::Vec, std::uint8_t, 1, 256> scratchTile;
  comm::AsyncSession session;

  explicit PrefetchAsyncContext(std::uint8_t* workspace, comm::AsyncSession* shared = nullptr)
      : session{workspace}, shared_(shared) {}

  comm::AsyncSession& GetSession() { return shared_ != nullptr ? *shared_ : session; }

 private:
  comm::AsyncSession* shared_;
};

template <typename Tensor, typename... Events>
PTO_INST comm::AsyncEvent TPREFETCH_ASYNC(Tensor& tensor, PrefetchAsyncContext& context, Events&... events) {
  static_assert(is_global_data_v<Tensor>, "TPREFETCH_ASYNC: prefetches a global tensor");
  TSYNC(events...);
  return {detail::accept_prefetch(tensor.ref(), context.GetSession().workspace)};
}

}  // namespace pto
