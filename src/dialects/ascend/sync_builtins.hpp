// The built-in functions that order pipes and cores.
#pragma once

#include "tilehost/dialects/ascend/cce_types.hpp"

namespace tilehost::ascend::builtins {

void set_flag(pipe_t from, pipe_t to, int64_t id);
void wait_flag(pipe_t from, pipe_t to, int64_t id);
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
