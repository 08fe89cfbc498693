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
  Slot& find(const device::Traits& traits, const device::Operand& operand, std::size_t number, Route route,
             device::Site site) {
    const Key key = {traits, operand, number, route, site};
    Entry*& recent = recent_[(static_cast<std::size_t>(site) * kOperandsPerSite + number) % recent_.size()];
    if (recent == nullptr || !recent->matches(key, operand.view)) [[unlikely]] {
      recent = &find_slowly(key, traits, operand, route, site);
    }
    return recent->slot;
  }

 private:
  static constexpr std::size_t kOperandsPerSite = 5;

  // All that makes a source, except its axes and its mask.
  struct Key {
    Key(const device::Traits& traits, const device::Operand& operand, std::size_t number, Route route,
        device::Site site)
        : name(traits.name),
          where(pack(site, 32) | pack(operand.alignment, 16) | pack(traits.interlock.is, 8) | traits.interlock.follows),
          what(pack(number, 56) | pack(route, 52) | pack(traits.pipe, 48) | pack(operand.view.rank, 40) |
               pack(operand.view.masked, 32) | pack(operand.view.type, 24) | pack(operand.sparse, 16) |
               pack(operand.use, 8) | pack(operand.space, 0)) {}
    template <typename Field>
    static std::uint64_t pack(Field field, int shift) {
      return static_cast<std::uint64_t>(field) << shift;
    }
    friend bool operator==(const Key&, const Key&) = default;

    const char* name;
    std::uint64_t where;
    std::uint64_t what;
  };

  struct Entry {
    Slot slot;
    Key key;
    engine::View view;

    bool matches(const Key& other_key, const engine::View& other) const {
      if (key != other_key) return false;
      std::int64_t differences =
          other.masked ? (view.mask.low ^ other.mask.low) | (view.mask.high ^ other.mask.high) : 0;
      for (int axis = 0; axis < other.rank; ++axis) {
        const engine::Axis& a = view.axes[axis];
        const engine::Axis& b = other.axes[axis];
        differences |=
            (a.extent ^ b.extent) | (a.stride ^ b.stride) | (a.tile ^ b.tile) | (a.tile_stride ^ b.tile_stride);
      }
      return differences == 0;
    }
  };

  Entry& find_slowly(const Key& key, const device::Traits& traits, const device::Operand& operand, Route route,
                     device::Site site);

  const device::Core& core_;
  std::array<Entry*, 1024> recent_ = {};
  std::unordered_multimap<std::uint64_t, Entry> entries_;
};

}  // namespace tilehost::check
