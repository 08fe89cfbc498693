// Events: a flag that is set by assigning an instruction's result, and waited for by passing it to another.
#pragma once

#include <type_traits>

#include "tilehost/dialects/pto/core/chip.hpp"
#include "tilehost/dialects/pto/core/op.hpp"

namespace tilehost::pto {

// Each pair of pipes hands out its eight ids in turn.
event_t next_event_id(pipe_t from, pipe_t to);

// The vector cores that an A5 cube core talks to. On A2/A3 it is always both.
enum class Partners : std::uint8_t { kFirst, kSecond, kBoth };

// Between a block's cube core and its vector cores. An A2/A3 wait stops the whole core, whatever the pipe.
void record_cross_core(pipe_t pipe, int flag, Partners partners = Partners::kBoth);
void wait_cross_core(pipe_t pipe, int flag, Partners partners = Partners::kBoth);

}  // namespace tilehost::pto

namespace pto {

// The modes of a cross-core message, under both of the vendor's sets of names.
enum CVSyncMode : std::uint16_t { C_ALL_CORE_SYNC, V_ALL_CORE_SYNC = 0, V_SUBCORES_SYNC, CV_CORE_SYNC };
enum TSyncCVMode : std::uint8_t { CUBE_ALL_CORE_SYNC, VEC_ALL_CORE_SYNC = 0, VEC_SUBCORES_SYNC, CV_CORES_SYNC };

// The argument of ffts_cross_core_sync.
constexpr std::uint16_t getFFTSMsg(unsigned mode, unsigned flag, unsigned count = 1) {
  return (count & 15) | (mode & 3) << 4 | (flag & 15) << 8;
}

struct RecordEvent {};
struct EventBaseTag {};

template <typename T>
using is_event = std::is_base_of<EventBaseTag, T>;
template <typename... Ts>
inline constexpr bool all_events_v = (std::is_base_of_v<EventBaseTag, Ts> && ...);

// Waits for an instruction's trailing events.
template <typename... Events>
PTO_INLINE void TSYNC(Events&... events) {
  static_assert(all_events_v<Events...>, "too many operands: only events may follow an instruction's own");
  (events.Wait(), ...);
}

template <typename... Events>
PTO_INLINE void WaitAllEvents(Events&... events) {
  TSYNC(events...);
}

template <pipe_t From, pipe_t To>
PTO_INLINE void PtoSetWaitFlag(event_t set = EVENT_ID0, event_t wait = EVENT_ID0) {
  set_flag(From, To, set);
  wait_flag(From, To, wait);
}

inline namespace TILEHOST_PTO_CHIP {

using ::pto::TSYNC;  // The overload below would hide it.

template <Op Instruction>
PTO_INLINE void TSYNC() {
  constexpr pipe_t kPipe = detail::pipe_of(Instruction);
  static_assert(!detail::kIsA5 || kPipe == PIPE_MTE2 || kPipe == PIPE_MTE3 || kPipe == PIPE_ALL,
                "TSYNC<Op>: A5 has barriers for the MTE2 and MTE3 pipes only");
  pipe_barrier(kPipe);
}

template <Op From, Op To, bool AutoToken = true, event_t Id = EVENT_ID0>
struct Event : EventBaseTag {
  static constexpr Op srcOp = From;
  static constexpr Op dstOp = To;
  static constexpr pipe_t srcPipe = detail::pipe_of(From);
  static constexpr pipe_t dstPipe = detail::pipe_of(To);
  static constexpr bool isSamePipe = srcPipe == dstPipe;
  static constexpr bool IsCrossCore =
      (From == Op::TMOV_A2V && (detail::kIsA5 || dstPipe == PIPE_V)) ||
      ((From == Op::TMOV_V2M || From == Op::TEXTRACT_V2M) && (detail::kIsA5 || dstPipe == PIPE_MTE1));
  static_assert(!IsCrossCore || !AutoToken, "Event: one between cores must have AutoToken = false");
  static constexpr std::uint8_t kNoFlag = 0xff;

  const event_t token = AutoToken ? detail::next_event_id(srcPipe, dstPipe) : Id;

  Event() = default;
  PTO_INLINE Event(RecordEvent /*done*/) { Init(); }
  PTO_INLINE Event& operator=(RecordEvent /*done*/) { return Init(); }  // NOLINT(misc-unconventional-assign-operator)

  template <std::uint8_t CrossCoreId = kNoFlag>
  PTO_INLINE Event& Init() {
    if constexpr (IsCrossCore)
      detail::record_cross_core(From == Op::TMOV_A2V ? PIPE_FIX : PIPE_MTE3, cross_core_flag<CrossCoreId>());
    else if constexpr (!isSamePipe)
      set_flag(srcPipe, dstPipe, token);
    return *this;
  }
  template <std::uint8_t CrossCoreId = kNoFlag>
  PTO_INLINE Event& Record() {
    return Init<CrossCoreId>();
  }

  template <std::uint8_t CrossCoreId = kNoFlag>
  PTO_INLINE Event& Wait() {
    if constexpr (IsCrossCore)
      detail::wait_cross_core(dstPipe, cross_core_flag<CrossCoreId>());
    else if constexpr (!isSamePipe)
      wait_flag(srcPipe, dstPipe, token);
    else if constexpr (!detail::kIsA5 || srcPipe == PIPE_MTE2 || srcPipe == PIPE_MTE3)
      pipe_barrier(srcPipe);
    return *this;
  }

  Event& InitAddr(std::uint64_t control_address) {
    set_ffts_base_addr(control_address);
    return *this;
  }

 private:
  template <std::uint8_t Flag>
  static constexpr int cross_core_flag() {
    static_assert(Flag < 16, "Event: one between cores needs its flag, 0 to 15, as in Record<3>() and Wait<3>()");
    return Flag;
  }
};

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
