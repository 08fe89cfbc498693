// A seeded valid config of any operation, and a plain model of what it must write.
#pragma once

#include <random>

#include "sima_ev/configs.hpp"

namespace tilehost::testing {

class RandomCase {
 public:
  // With about `elements` elements at most.
  RandomCase(int seed, std::int64_t elements);

  // The config's bytes, and what its output's storage must hold after a run.
  Bytes config() const;
  Bytes expected_output();

  Memory& memory() { return memory_; }
  Bytes& output() { return memory_.at(fields_.output.storage.addr); }

 private:
  int pick(std::int64_t count) { return static_cast<int>(generator_() % count); }
  sima_ev_tensor_desc strided(sima_ev_dtype dtype, bool may_broadcast);
  sima_ev_tensor_desc tiled(sima_ev_dtype dtype);
  sima_ev_quant_desc parameters();
  std::uint64_t converted(std::uint64_t bits, const Index& index);

  std::mt19937_64 generator_;
  Memory memory_;
  Index sizes_;
  sima_ev_quantize_config_v1 fields_ = {};  // Whatever the operation.
};

}  // namespace tilehost::testing
