// The built-in functions that order pipes and cores.
#pragma once

#include "tilehost/device/units.hpp"
#include "tilehost/dialects/ascend/cce_types.hpp"

namespace tilehost::ascend::builtins {

void set_any_flag(pipe_t from, pipe_t to, int64_t id);
void wait_any_flag(pipe_t from, pipe_t to, int64_t id);
void set_numbered_flag(device::FlagNumber number);
void wait_numbered_flag(device::FlagNumber number);

// The arguments are nearly always constants, so the compiler checks and numbers them.
template <auto Numbered, auto Any>
[[gnu::always_inline]] inline void call_with_flag(pipe_t from, pipe_t to, int64_t id) {
  const bool is_plain = static_cast<unsigned>(from) <= PIPE_MTE3 && static_cast<unsigned>(to) <= PIPE_MTE3 &&
                        static_cast<uint64_t>(id) <= EVENT_ID7;
  is_plain ? Numbered(device::number_flag(from, to, id)) : Any(from, to, id);
}

[[gnu::always_inline]] inline void set_flag(pipe_t from, pipe_t to, int64_t id) {
  call_with_flag<set_numbered_flag, set_any_flag>(from, to, id);
}
[[gnu::always_inline]] inline void wait_flag(pipe_t from, pipe_t to, int64_t id) {
  call_with_flag<wait_numbered_flag, wait_any_flag>(from, to, id);
}
void pipe_barrier(pipe_t pipe);

void set_ffts_base_addr(uint64_t address);
// `message` has the mode in bits 4-5 and the flag in bits 8-11.
void ffts_cross_core_sync(pipe_t pipe, uint64_t message);
void wait_flag_dev(int64_t flag);
void wait_flag_dev(pipe_t pipe, int64_t flag);

// A5's one-to-one flags. The cube core reaches its second vector core at flag + 16.
void set_intra_block(pipe_t pipe, int64_t flag);
void wait_intra_block(pipe_t pipe, int64_t flag);

}  // namespace tilehost::ascend::builtins
