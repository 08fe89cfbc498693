// Finds the slot of an operand. A line's shapes seldom change, so that is nearly always one look and one comparison.
#pragma once

#include <array>
#include <unordered_map>

#include "tilehost/check/access.hpp"

namespace tilehost::check {

class Slots {
 public:
  explicit Slots(const device::Core& core) : core_(core) {}

  // `number` is the operand's place in its instruction.
  [[gnu::always_inline]] Slot& find(const device::Traits& traits, const device::Operand& operand, std::size_t number,
                                    Route route, device::Site site) {
    const Key key = {traits, operand, route, site};
    // An instruction's operands never share a place here, so they never share a slot.
    Entry*& recent = recent_[(static_cast<std::size_t>(site) * kOperandsPerSite + number) % recent_.size()];
    if (recent == nullptr || !recent->matches(key, operand.view)) [[unlikely]] {
      recent = &find_slowly(traits, operand, number, route, site);
    }
    return recent->slot;
  }

 private:
  static constexpr std::size_t kOperandsPerSite = 5;

  // All that makes a source, except its axes and its mask. The fields keep their order in memory, so loads merge.
  struct Key {
    Key(const device::Traits& traits, const device::Operand& operand, Route route, device::Site site)
        : name(traits.name),
          statement(pack(site, 32) | pack(route, 24) | pack(traits.pipe, 16) | pack(traits.interlock.follows, 8) |
                    traits.interlock.is),
          usage(pack(operand.space, 0) | pack(operand.use, 8) | pack(operand.sparse, 16) |
                pack(operand.owner != nullptr, 24)),
          alignment(operand.alignment) {}
    template <typename Field>
    static std::uint64_t pack(Field field, int shift) {
      return static_cast<std::uint64_t>(field) << shift;
    }
    friend bool operator==(const Key&, const Key&) = default;

    const char* name;
    std::uint64_t statement;
    std::uint32_t usage;
    std::uint16_t alignment;
  };

  struct Entry {
    Slot slot;
    Key key;
    std::size_t number;
    engine::View view;

    [[gnu::always_inline]] bool matches(const Key& other_key, const engine::View& other) const {
      if (key != other_key || view.rank != other.rank || view.type != other.type || view.masked != other.masked)
        return false;
      if (view.masked && (view.mask.low != other.mask.low || view.mask.high != other.mask.high)) return false;
      if (other.rank == 2) return same(view.axes[0], other.axes[0]) && same(view.axes[1], other.axes[1]);
      return std::equal(other.axes, other.axes + other.rank, view.axes, same);
    }
    static bool same(const engine::Axis& a, const engine::Axis& b) {
      return a.extent == b.extent && a.stride == b.stride && a.tile == b.tile &&
             (a.tile == 0 || a.tile_stride == b.tile_stride);
    }
  };

  Entry& find_slowly(const device::Traits& traits, const device::Operand& operand, std::size_t number, Route route,
                     device::Site site);

  const device::Core& core_;
  std::array<Entry*, 1024> recent_ = {};
  std::unordered_multimap<std::uint64_t, Entry> entries_;
};

}  // namespace tilehost::check
