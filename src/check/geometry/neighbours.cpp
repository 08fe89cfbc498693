// Tiles that share a matrix have interleaved spans, so sorting by address alone would leave a quadratic search. The
// claims are cut apart, again and again, at gaps in their addresses or in their columns: addresses modulo a stride.
#include "tilehost/check/geometry/neighbours.hpp"

#include <cstdlib>
#include <set>
#include <tuple>

namespace tilehost::check {
namespace {

using Visit = std::function<void(const Claim&, const Claim&)>;

// So few are quicker to compare than to cut.
constexpr std::size_t kFew = 6;

bool is_contested(std::span<const Claim> claims) {
  return std::any_of(claims.begin(), claims.end(), [](const Claim& claim) { return claim.writes; }) &&
         std::any_of(claims.begin(), claims.end(), [&](const Claim& claim) { return claim.owner != claims[0].owner; });
}

void sort_by_extent(std::span<Claim> claims) {
  std::sort(claims.begin(), claims.end(), [](const Claim& a, const Claim& b) {
    return std::tie(a.extent.begin, a.id) < std::tie(b.extent.begin, b.id);
  });
}

void sort_by_address(std::span<Claim> claims) {
  for (Claim& claim : claims) claim.extent = claim.pattern.span();
  sort_by_extent(claims);
}

// The pattern's columns in a matrix with this pitch. They pass the pitch if the pattern wraps around.
ByteRange columns_of(const Pattern& pattern, Address origin, std::int64_t pitch) {
  const Address first = (pattern.span().begin - origin) % pitch;
  const std::int64_t drift = (pattern.count - 1) * (std::abs(pattern.step) % pitch);
  ByteRange columns;
  for (const Box& box : pattern.footprint->boxes()) {
    ByteRange row =
        ByteRange{0, box.row_bytes + drift}.moved(first + (box.offset - pattern.footprint->span().begin) % pitch);
    for (const Repeat& axis : box.axes) row.end += (axis.count - 1) * (axis.stride % pitch);
    columns = columns.joined(row);
  }
  return columns;
}

bool sort_by_column(std::span<Claim> claims, Address origin, std::int64_t pitch) {
  for (Claim& claim : claims) {
    claim.extent = columns_of(claim.pattern, origin, pitch);
    if (claim.extent.end > pitch) return false;
  }
  sort_by_extent(claims);
  return true;
}

void sweep(std::span<Claim> claims, const Visit& visit) {
  sort_by_address(claims);
  std::vector<const Claim*> open[2];  // Readers and writers.
  for (const Claim& claim : claims) {
    for (int writers = claim.writes ? 0 : 1; writers < 2; ++writers) {
      std::erase_if(open[writers], [&](const Claim* other) { return other->extent.end <= claim.extent.begin; });
      for (const Claim* other : open[writers]) {
        if (other->owner != claim.owner) visit(*other, claim);
      }
    }
    open[claim.writes ? 1 : 0].push_back(&claim);
  }
}

// False, having done nothing, if the sorted extents have no gap.
bool cut_at_gaps(std::span<Claim> claims, const Visit& visit) {
  std::size_t first = 0;
  Address reach = claims[0].extent.end;
  for (std::size_t next = 1; next < claims.size(); ++next) {
    if (claims[next].extent.begin >= reach) {
      for_each_neighbour(claims.subspan(first, next - first), visit);
      first = next;
    }
    reach = std::max(reach, claims[next].extent.end);
  }
  if (first != 0) for_each_neighbour(claims.subspan(first), visit);
  return first != 0;
}

bool cut(std::span<Claim> claims, const Visit& visit) {
  sort_by_address(claims);
  if (cut_at_gaps(claims, visit)) return true;
  const Address origin = claims[0].extent.begin;
  const Pattern widest = std::max_element(claims.begin(), claims.end(), [](const Claim& a, const Claim& b) {
                           return a.extent.size() < b.extent.size();
                         })->pattern;
  std::vector<Repeat> pitches = widest.footprint->boxes().front().axes;
  if (widest.count > 1 && widest.step != 0) pitches.push_back({widest.count, std::abs(widest.step)});
  return std::any_of(pitches.begin(), pitches.end(), [&](Repeat pitch) {
    return sort_by_column(claims, origin, pitch.stride) && cut_at_gaps(claims, visit);
  });
}

// False, having done nothing, unless their pieces are far fewer than the pairs that a sweep might visit.
bool take_apart(std::span<Claim> claims, const Visit& visit) {
  constexpr std::size_t kPairsPerPiece = 32;
  std::size_t count = 0;
  for (const Claim& claim : claims) count += claim.pattern.pieces();
  if (count == claims.size() || count > claims.size() * claims.size() / kPairsPerPiece) return false;
  std::vector<Claim> pieces;
  pieces.reserve(count);
  for (std::size_t whole = 0; whole < claims.size(); ++whole) {
    const Claim& claim = claims[whole];
    claim.pattern.for_each_piece([&](const Pattern& piece) {
      pieces.push_back({piece, claim.owner, claim.writes, whole});
    });
  }
  std::set<std::pair<std::size_t, std::size_t>> visited;
  for_each_neighbour(pieces, [&](const Claim& one, const Claim& other) {
    const bool may_recur = claims[one.id].pattern.pieces() + claims[other.id].pattern.pieces() > 2;
    if (!may_recur ||
        (find_overlap(one.pattern, other.pattern) && visited.insert(std::minmax(one.id, other.id)).second))
      visit(claims[one.id], claims[other.id]);
  });
  return true;
}

}  // namespace

void for_each_neighbour(std::span<Claim> claims, const Visit& visit) {
  if (!is_contested(claims)) return;
  if (claims.size() <= kFew || !(cut(claims, visit) || take_apart(claims, visit))) sweep(claims, visit);
}

}  // namespace tilehost::check
