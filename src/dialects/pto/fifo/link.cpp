#include "tilehost/dialects/pto/fifo/link.hpp"

#include "tilehost/dialects/pto/core/operands.hpp"

namespace tilehost::pto {
namespace {

struct Side {
  pipe_t pipe;
  int ready_flag;
};

Side producer_side(Link link) {
  if (link.control) return {PIPE_S, link.flag};
  if (Core::current().kind() == device::CoreKind::kCube) return {PIPE_FIX, link.flag};
  return {PIPE_MTE3, link.flag + (link.both_ways ? 2 : 0)};
}

Side consumer_side(Link link) {
  if (link.control) return {PIPE_S, link.flag};
  if (Core::current().kind() != device::CoreKind::kCube) return {link.through_global ? PIPE_MTE2 : PIPE_V, link.flag};
  return {link.through_global ? PIPE_MTE2 : PIPE_MTE1, link.flag + (link.both_ways ? 2 : 0)};
}

}  // namespace

void await_space(Link link) {
  const Side side = producer_side(link);
  wait_cross_core(side.pipe, side.ready_flag + 1, link.partners);
}

void announce_data(Link link) {
  const Side side = producer_side(link);
  record_cross_core(side.pipe, side.ready_flag, link.partners);
}

void await_data(Link link) {
  const Side side = consumer_side(link);
  wait_cross_core(side.pipe, side.ready_flag, link.partners);
}

void announce_space(Link link) {
  const Side side = consumer_side(link);
  record_cross_core(side.pipe, side.ready_flag + 1, link.partners);
}

}  // namespace tilehost::pto
