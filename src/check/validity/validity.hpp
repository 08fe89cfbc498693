// Follows uninitialized data through instructions and copies, and reports it where it comes to matter.
#pragma once

#include <span>

#include "tilehost/check/access.hpp"
#include "tilehost/check/findings.hpp"
#include "tilehost/check/validity/origins.hpp"

namespace tilehost::check {

class Validity {
 public:
  explicit Validity(Findings& findings) : findings_(findings) {}

  // `accesses` are the operands that are not empty.
  void follow(const device::Instruction& instruction, std::span<const Access> accesses) {
    for (const Access& access : accesses) {
      const Slot& slot = *access.slot;
      if (slot.is_scratch() || slot.sparse ||
          (slot.is_input && !access.memory().shadow.is_valid(slot.footprint, access.base))) {
        return follow_closely(instruction, accesses);
      }
    }
    for (const Access& access : accesses) {
      if (!access.slot->is_input) access.memory().shadow.validate(access.slot->footprint, access.base);
    }
  }

  void follow_scalar(const Access& access) {
    Shadow& shadow = access.memory().shadow;
    if (access.slot->is_input && !shadow.is_valid(access.span())) report_use(access);
    if (access.slot->is_output) shadow.validate(access.slot->footprint, access.base);
  }

  // Either memory is null for the host's.
  void follow(const device::Transfer& transfer, Memory* to, Memory* from);

  Origins& origins() { return origins_; }

 private:
  struct Input;

  void follow_closely(const device::Instruction& instruction, std::span<const Access> accesses);
  Input read_input(const Access& access);
  void use_scratch(const Access& access);
  static ByteRange first_invalid(const Access& access);
  void report_use(const Access& access);
  bool report_if_overwritten(const Access& access, Tag tag);
  static void copy(const device::Transfer& transfer, Memory& to, Memory& from);
  void download(const device::Transfer& transfer, Memory& from);

  Findings& findings_;
  Origins origins_;
};

}  // namespace tilehost::check
