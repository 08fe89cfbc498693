// Groups of cube cores that serve messages from vector cores.
#pragma once

#include "tilehost/dialects/ascendc/sync/across_cores.hpp"

namespace AscendC {

enum class CubeMsgState : uint8_t { FREE, VALID, QUIT, FAKE };

// The first member of every message.
struct CubeGroupMsgHead {
  CubeMsgState msgState;
  uint8_t aivID;
};

}  // namespace AscendC

namespace tilehost::ascendc {

// Queues of four messages in global memory. The same slot of neighbouring queues is adjacent, so that a server can
// step from one message to those merged with it.
class MessageQueues {
 public:
  MessageQueues() = default;
  // Cube cores are counted in vector cores: twice their real number.
  MessageQueues(std::uint8_t* workspace, int first, int count, int queues, std::uint32_t message_bytes);
  std::uint32_t bytes() const;

  // A vector core's side.
  void assign(int queue);
  std::uint8_t* allocate();
  // `body` may be null.
  std::uint16_t post(std::uint8_t* message, const void* body, AscendC::CubeMsgState state, bool after_stores) const;
  bool is_served(std::uint16_t slot, bool wait) const;

  // A cube core's side.
  bool serves_here() const;
  // Waits for a message. Null once every queue has quit.
  std::uint8_t* receive();
  std::uint16_t release(std::uint8_t* message, AscendC::CubeMsgState awaited) const;
  void skip(int queues) { skipped_ = queues; }

 private:
  static constexpr int kMaxQueues = 48;
  static constexpr std::uint8_t kQuit = 0xff;

  std::uint8_t* message_at(int queue, int slot) const;
  std::uint16_t slot_of(const std::uint8_t* message) const;

  std::uint8_t* workspace_ = nullptr;
  std::uint32_t message_bytes_ = 0;
  int first_cube_ = 0;
  int cubes_ = 0;
  int queues_ = 0;
  int queues_per_cube_ = 0;
  int queue_ = -1;  // A vector core's own, or the one that a cube core last served.
  int skipped_ = 0;
  std::uint8_t next_slot_[kMaxQueues] = {};
};

}  // namespace tilehost::ascendc

namespace AscendC {

class KfcWorkspace {
 public:
  KfcWorkspace(uint8_t* workspace) : next_(workspace) {}
  uint8_t* GetKfcWorkspace() const { return next_; }
  void UpdateKfcWorkspace(uint32_t bytes) { next_ += bytes; }

 private:
  uint8_t* next_;
};

template <typename Message>
class CubeResGroupHandle {
  static_assert(sizeof(Message) % 64 == 0, "CubeResGroupHandle: a message is a multiple of 64 bytes");

 public:
  CubeResGroupHandle() = default;
  CubeResGroupHandle(uint8_t* workspace, uint8_t first, uint8_t count, uint8_t queues, uint8_t /*event*/)
      : queues_(workspace, first, count, queues, sizeof(Message)) {}

  void AssignQueue(uint8_t queue) { queues_.assign(queue); }
  template <PipeMode = PipeMode::SCALAR_MODE>
  Message* AllocMessage() {
    return reinterpret_cast<Message*>(queues_.allocate());
  }
  template <PipeMode kMode = PipeMode::SCALAR_MODE>
  uint16_t PostMessage(Message* slot, const Message& message) {
    return queues_.post(bytes_of(slot), &message, CubeMsgState::VALID, kMode == PipeMode::MTE3_MODE);
  }
  uint16_t PostFakeMsg(Message* slot) { return queues_.post(bytes_of(slot), nullptr, CubeMsgState::FAKE, false); }
  void SetQuit(Message* slot) { queues_.post(bytes_of(slot), nullptr, CubeMsgState::QUIT, false); }
  template <bool kWaits = true>
  bool Wait(uint16_t slot) {
    return queues_.is_served(slot, kWaits);
  }

  uint16_t FreeMessage(Message* message, CubeMsgState awaited = CubeMsgState::FREE) {
    return queues_.release(bytes_of(message), awaited);
  }
  void SetSkipMsg(uint8_t count) { queues_.skip(count); }

  detail::MessageQueues& queues() { return queues_; }

 private:
  static uint8_t* bytes_of(Message* message) { return reinterpret_cast<uint8_t*>(message); }

  detail::MessageQueues queues_;
};

// On one of the group's cube cores, it returns when every queue has quit.
template <int kGroup, typename Engine, template <typename, typename> class Callbacks, typename Message>
CubeResGroupHandle<Message> CreateCubeResGroup(KfcWorkspace& workspace, uint8_t first, uint8_t count, uint8_t queues,
                                               uint8_t* tiling) {
  CubeResGroupHandle<Message> handle(workspace.GetKfcWorkspace(), first, count, queues, 0);
  workspace.UpdateKfcWorkspace(handle.queues().bytes());
  if (handle.queues().serves_here()) {
    Engine engine;
    Callbacks<Engine, Message> callbacks;
    callbacks.Init(callbacks, engine, tiling);
    while (uint8_t* message = handle.queues().receive())
      callbacks.Call(engine, reinterpret_cast<Message*>(message), handle);
  }
  return handle;
}

}  // namespace AscendC
