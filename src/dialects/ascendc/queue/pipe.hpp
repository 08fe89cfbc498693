// What hands out on-chip memory: TPipe, TBufPool and LocalMemAllocator.
#pragma once

#include "tilehost/dialects/ascendc/copy/data_copy.hpp"
#include "tilehost/dialects/ascendc/core/std.hpp"
#include "tilehost/dialects/ascendc/queue/queue.hpp"

namespace tilehost::ascendc {

// The calls that a TPipe and a TBufPool share.
class MemoryPool {
 public:
  template <typename Queue>
  bool InitBuffer(Queue& queue, std::uint8_t count, std::uint32_t bytes) {
    queue.attach(make_queue(id_, Queue::kHome, count, bytes));
    return true;
  }
  template <TPosition kPosition>
  bool InitBuffer(AscendC::TBuf<kPosition>& buffer, std::uint32_t bytes) {
    return InitBuffer(buffer, 1, bytes);
  }
  // Each tuple is a buffer's address and size.
  template <typename Queue, typename Address, typename Size, typename... Places>
  bool InitBuffer(Queue& queue, const AscendC::Std::tuple<Address, Size>& first, const Places&... rest) {
    const QueueId id = make_unplaced_queue(Queue::kHome, 1 + sizeof...(rest));
    std::uint32_t index = 0;
    const auto place = [&](const auto& where) {
      place_buffer(id, id_, index++, AscendC::Std::get<0>(where), AscendC::Std::get<1>(where));
    };
    (place(first), ..., place(rest));
    queue.attach(id);
    return true;
  }

  template <typename Pool>
  bool InitBufPool(Pool& pool, std::uint32_t bytes) {
    pool.attach(make_pool(id_, Pool::poolPos, bytes, Pool::kBufferLimit, PoolId::kNone));
    return true;
  }
  template <typename Pool, typename Shared>
  bool InitBufPool(Pool& pool, std::uint32_t bytes, Shared& shared) {
    static_assert(space_of(Pool::poolPos) == space_of(Shared::poolPos),
                  "InitBufPool: the pools are in different buffers");
    pool.attach(make_pool(id_, Pool::poolPos, bytes, Pool::kBufferLimit, shared.pool_id()));
    return true;
  }

  PoolId pool_id() const { return id_; }
  void attach(PoolId id) { id_ = id; }

 private:
  PoolId id_ = PoolId::kNone;
};

// Moves tensors to and from the spill area, between full barriers.
void set_spill_area(GlobalRef area, std::int32_t bytes);
void spill(Direction direction, LocalRef tensor, AscendC::DataCopyParams params, std::int32_t offset);

// Returns where the next tensor starts: straight after this one, aligned or not.
std::uint32_t advance_allocator(TPosition position, std::uint32_t address, std::uint64_t bytes);

constexpr TPosition usual_position(AscendC::Hardware buffer) {
  constexpr TPosition kByHardware[] = {TPosition::GM, TPosition::VECCALC, TPosition::A1, TPosition::A2,
                                       TPosition::B2, TPosition::CO1,     TPosition::C2, TPosition::C2PIPE2GM};
  return kByHardware[static_cast<int>(buffer)];
}

}  // namespace tilehost::ascendc

namespace AscendC {

class TPipe : public detail::MemoryPool {
 public:
  TPipe() {
    attach(detail::PoolId::kPipe);
    Init();
  }
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;
  ~TPipe() { Destroy(); }

  void Init() { detail::open_pipe(this); }
  void Destroy() const { detail::close_pipe(this, true); }
  void DestroyWithoutPipeAll() const { detail::close_pipe(this, false); }

  // NOLINTBEGIN(readability-convert-member-functions-to-static): a core has one TPipe.
  void Reset() { detail::reset_pipe(); }

  template <HardEvent kEvent>
  TEventID AllocEventID() {
    return detail::take_event_id(kEvent);
  }
  template <HardEvent kEvent>
  void ReleaseEventID(TEventID id) {
    detail::release_event_id(kEvent, id);
  }
  template <HardEvent kEvent>
  TEventID FetchEventID() {
    return FetchEventID(kEvent);
  }
  TEventID FetchEventID(HardEvent event) { return detail::peek_event_id(event); }
  // NOLINTEND(readability-convert-member-functions-to-static)

  template <TPosition kPosition, typename T>
  LocalTensor<T> GetAbsAddr(int32_t address, int32_t count) const {
    return LocalTensor<T>(kPosition, address, count);
  }
  template <TPosition kPosition>
  TBuffAddr GetAbsAddr(int32_t address, int32_t bytes) const {
    return {static_cast<uint32_t>(bytes), static_cast<uint32_t>(address), nullptr, static_cast<uint8_t>(kPosition)};
  }

  template <typename T>
  void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bytes) {
    detail::set_spill_area(workspace.ref(), bytes);
  }
  template <typename T>
  void WriteSpmBuffer(const LocalTensor<T>& tensor, const DataCopyParams& params, int32_t offset = 0) {
    detail::spill(detail::Direction::kStore, tensor.ref(), params, offset);
  }
  template <typename T>
  void ReadSpmBuffer(const LocalTensor<T>& tensor, const DataCopyParams& params, int32_t offset = 0) {
    detail::spill(detail::Direction::kLoad, tensor.ref(), params, offset);
  }
  template <typename T>
  void WriteSpmBuffer(const LocalTensor<T>& tensor, int32_t count, int32_t offset = 0) {
    WriteSpmBuffer(tensor, one_burst<T>(count), offset);
  }
  template <typename T>
  void ReadSpmBuffer(const LocalTensor<T>& tensor, int32_t count, int32_t offset = 0) {
    ReadSpmBuffer(tensor, one_burst<T>(count), offset);
  }

 private:
  template <typename T>
  static DataCopyParams one_burst(int32_t count) {
    return DataCopyParams(1, (count * sizeof(PrimT<T>) + ONE_BLK_SIZE - 1) / ONE_BLK_SIZE, 0, 0);
  }
};

template <TPosition kPosition, uint32_t kBuffers = 4>
class TBufPool : public detail::MemoryPool {
 public:
  static constexpr TPosition poolPos = kPosition;
  static constexpr uint32_t kBufferLimit = kBuffers;

  TBufPool() = default;
  void Reset() { detail::reset_pool(pool_id()); }
};

template <typename T, TPosition kPosition>
bool PopStackBuffer(LocalTensor<T>& tensor) {
  tensor = LocalTensor<T>(detail::spare_memory(kPosition));
  return true;
}

template <Hardware kBuffer = Hardware::UB>
class LocalMemAllocator {
  static_assert(kBuffer != Hardware::GM && kBuffer != Hardware::MAX, "LocalMemAllocator: choose an on-chip buffer");

 public:
  uint32_t GetCurAddr() const { return next_; }

  template <TPosition kPosition, typename T>
  LocalTensor<T> Alloc(uint32_t count) {
    static_assert(GetPhyType(kPosition) == kBuffer, "Alloc: the position is not in this allocator's buffer");
    const uint32_t address = next_;
    next_ = detail::advance_allocator(kPosition, address, uint64_t{count} * detail::kBitsIn<PrimT<T>> / 8);
    return LocalTensor<T>(kPosition, address, count);
  }
  template <TPosition kPosition, typename T, uint32_t kCount>
  LocalTensor<T> Alloc() {
    return Alloc<kPosition, T>(kCount);
  }
  template <typename T>
  LocalTensor<T> Alloc(uint32_t count) {
    return Alloc<detail::usual_position(kBuffer), T>(count);
  }
  template <typename T, uint32_t kCount>
  LocalTensor<T> Alloc() {
    return Alloc<T>(kCount);
  }
  template <typename Trait, typename Layout, typename = decltype(&Layout::GetSize)>
  LocalTensor<Trait> Alloc(const Layout& layout) {
    return Alloc<Trait::tPos, Trait>(layout.GetSize());
  }
  template <typename Trait>
  LocalTensor<Trait> Alloc() {
    return Alloc<Trait>(Trait().GetLayout());
  }

 private:
  uint32_t next_ = 0;
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return tilehost::ascendc::current_pipe(); }

namespace AscendC {
using ::GetTPipePtr;
}

// The members that a pool of the user's own builds on.
#define EXTERN_IMPL_BUFPOOL(name, position, buffer_limit)                                    \
 private:                                                                                    \
  ::tilehost::ascendc::PoolId tilehost_pool_ = {};                                           \
  uint32_t tilehost_buffers_ = 0;                                                            \
                                                                                             \
 public:                                                                                     \
  static constexpr ::AscendC::TPosition poolPos = position;                                  \
  static constexpr uint32_t kBufferLimit = buffer_limit;                                     \
  ::tilehost::ascendc::PoolId pool_id() const { return tilehost_pool_; }                     \
  void attach(::tilehost::ascendc::PoolId id) { tilehost_pool_ = id; }                       \
  void Init() { tilehost_buffers_ = 0; }                                                     \
  void Reset() { Init(), ::tilehost::ascendc::reset_pool(tilehost_pool_); }                  \
  ::AscendC::TBufHandle GetBufHandle(uint8_t) const { return nullptr; }                      \
  uint32_t GetCurAddr() const { return ::tilehost::ascendc::pool_cursor(tilehost_pool_); }   \
  void SetCurAddr(uint32_t at) { ::tilehost::ascendc::set_pool_cursor(tilehost_pool_, at); } \
  uint8_t GetCurBufSize() const { return tilehost_buffers_; }                                \
  void SetCurBufSize(uint8_t count) { tilehost_buffers_ = count; }                           \
  static_assert(true)
