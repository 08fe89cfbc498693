// KERNEL_TASK_TYPE_DEFAULT(type) and KERNEL_TASK_TYPE(key, type), which the dialect's header has turned into
// `tilehost_task_type(type)` and `tilehost_task_type(type, key, chosen key)`.
#include <algorithm>
#include <cstdlib>

#include "tilehost/driver/dialects/ascend.hpp"

namespace tilehost::driver {
namespace {

std::optional<Cores> cores_of_type(Token type) {
  if (type.is_any({"KERNEL_TYPE_AIV_ONLY", "KERNEL_TYPE_MIX_AIV_1_0"})) return kVectorCores;
  if (type.is_any({"KERNEL_TYPE_AIC_ONLY", "KERNEL_TYPE_MIX_AIC_1_0"})) return kCubeCores;
  if (type == "KERNEL_TYPE_MIX_AIC_1_1") return Cores{1, 1};
  if (type == "KERNEL_TYPE_MIX_AIC_1_2") return kMixedCores;
  return std::nullopt;
}

std::uint64_t key_at(const Tokens& tokens, std::size_t at) {
  if (tokens[at].kind != TokenKind::kNumber) {
    throw source_error(tokens, at, "KERNEL_TASK_TYPE needs a literal key, and -DTILING_KEY_VAR=NUMBER to choose one");
  }
  return std::strtoull(std::string(tokens[at].text).c_str(), nullptr, 0);
}

}  // namespace

void apply_task_types(const Tokens& tokens, std::vector<KernelDefinition>& kernels) {
  // Outside every kernel's body, a type is the default of the whole file.
  Cores file_default;
  std::vector<Cores> chosen(kernels.size());
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != "tilehost_task_type" || tokens[at - 1] != "::") continue;
    std::size_t type = at + 2;
    while (tokens[type + 1] == "::") type += 2;
    const std::optional<Cores> cores = cores_of_type(tokens[type]);
    if (!cores) throw source_error(tokens, at, "name one of this chip's kernel types, such as KERNEL_TYPE_AIV_ONLY");
    const bool is_keyed = tokens[type + 1] == ",";
    if (is_keyed && key_at(tokens, type + 2) != key_at(tokens, type + 4)) continue;
    const auto kernel = std::find_if(kernels.begin(), kernels.end(), [&](const KernelDefinition& candidate) {
      return candidate.body < at && at < tokens.partner(candidate.body);
    });
    Cores& slot = kernel == kernels.end() ? file_default : chosen[kernel - kernels.begin()];
    if (is_keyed || slot == Cores{}) slot = *cores;
  }
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    if (kernels[index].cores == Cores{}) kernels[index].cores = chosen[index] == Cores{} ? file_default : chosen[index];
  }
}

}  // namespace tilehost::driver
