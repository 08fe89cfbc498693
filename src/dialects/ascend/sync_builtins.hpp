// The built-in functions that order pipes and cores.
#pragma once

#include "tilehost/device/shortcuts.hpp"
#include "tilehost/dialects/ascend/cce_types.hpp"

namespace tilehost::ascend::builtins {

void set_any_flag(pipe_t from, pipe_t to, int64_t id);
void wait_any_flag(pipe_t from, pipe_t to, int64_t id);
void any_pipe_barrier(pipe_t pipe);

// These have the device's numbers. Arguments are nearly always constants, so the compiler does the checking.
[[gnu::always_inline]] inline bool is_plain_pipe(pipe_t pipe) { return static_cast<unsigned>(pipe) <= PIPE_MTE3; }

template <int kStep>
[[gnu::always_inline]] inline bool count_plain_flag(pipe_t from, pipe_t to, int64_t id) {
  return is_plain_pipe(from) && is_plain_pipe(to) && static_cast<uint64_t>(id) <= EVENT_ID7 &&
         device::count_flag<kStep>(device::number_flag(from, to, id));
}

[[gnu::always_inline]] inline void set_flag(pipe_t from, pipe_t to, int64_t id) {
  if (!count_plain_flag<1>(from, to, id)) set_any_flag(from, to, id);
}
[[gnu::always_inline]] inline void wait_flag(pipe_t from, pipe_t to, int64_t id) {
  if (!count_plain_flag<-1>(from, to, id)) wait_any_flag(from, to, id);
}
[[gnu::always_inline]] inline void pipe_barrier(pipe_t pipe) {
  if (!is_plain_pipe(pipe) || !device::are_flags_open()) any_pipe_barrier(pipe);
}

void set_ffts_base_addr(uint64_t address);
// `message` has the mode in bits 4-5 and the flag in bits 8-11.
void ffts_cross_core_sync(pipe_t pipe, uint64_t message);
void wait_flag_dev(int64_t flag);
void wait_flag_dev(pipe_t pipe, int64_t flag);

// A5's one-to-one flags. The cube core reaches its second vector core at flag + 16.
void set_intra_block(pipe_t pipe, int64_t flag);
void wait_intra_block(pipe_t pipe, int64_t flag);

}  // namespace tilehost::ascend::builtins
