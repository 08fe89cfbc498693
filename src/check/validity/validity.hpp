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

  // If this holds for every operand, the instruction changes nothing here.
  static bool is_known_valid(const Access& access) {
    const Shadow& shadow = access.memory().shadow;
    return access.slot->valid_in == shadow.era() ||
           (access.span().end <= shadow.valid_end() && !access.slot->is_scratch());
  }

  // `accesses` are the operands that are not empty.
  void follow(const device::Instruction& instruction, std::span<const Access> accesses);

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

  // Returns whether every input was valid.
  bool work_out(const device::Instruction& instruction, std::span<const Access> accesses);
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
