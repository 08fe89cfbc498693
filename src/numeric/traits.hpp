// Questions about element types that every dialect's templates ask. C++17.
#pragma once

#include <cstdint>
#include <type_traits>

namespace tilehost::numeric {

template <typename T, typename... Choices>
inline constexpr bool kIsOneOf = (std::is_same_v<std::remove_cv_t<T>, Choices> || ...);

template <int kBytes>
using Unsigned = std::conditional_t<
    kBytes == 1, std::uint8_t,
    std::conditional_t<kBytes == 2, std::uint16_t, std::conditional_t<kBytes == 4, std::uint32_t, std::uint64_t>>>;

}  // namespace tilehost::numeric
