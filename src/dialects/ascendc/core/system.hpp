// Which core this is, what kind of kernel it runs, and its workspace.
#pragma once

#include "tilehost/dialects/ascendc/core/descriptors.hpp"

namespace tilehost::ascendc {

// True of a core that has the units of both kinds.
bool is_core(device::CoreKind kind);

}  // namespace tilehost::ascendc

#define GM_ADDR uint8_t*
// Each core has its own copy of every variable anyway.
#define __BLOCK_LOCAL__
#define __forceinline__ inline __attribute__((always_inline))
// Hints to the vendor's auto-sync, which here follows the calls themselves.
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __sync_alias__

namespace AscendC {

inline constexpr int32_t MIX = 0;
inline constexpr int32_t AIC = 1;
inline constexpr int32_t AIV = 2;

// Among the launch's cores of this kind, whereas `block_idx` numbers the blocks.
int64_t GetBlockIdx();
inline int64_t GetBlockNum() { return get_block_num(); }
inline int64_t GetSubBlockIdx() { return get_subblockid(); }
inline int64_t GetSubBlockNum() { return get_subblockdim(); }
inline int64_t GetTaskRatio() { return get_subblockdim(); }
inline int64_t GetTaskRation() { return GetTaskRatio(); }
inline int64_t GetSystemCycle() { return get_sys_cnt(); }
int64_t GetProgramCounter();
inline void GetArchVersion(uint32_t& version) { version = 0x220; }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

// Turns atomic stores off, and resets the mask and LoadData's settings.
void InitSocState();

struct AscendCUtils {
  // The older way to set the float saturation flag: 0 saturates.
  static void SetOverflow(uint64_t keeps_infinity);
};

enum class EngineType : int32_t { AIC = 1, AIV = 2 };
template <EngineType kEngine, auto kFunction, typename... Arguments>
void Async(Arguments... arguments) {
  using tilehost::device::CoreKind;
  if (detail::is_core(kEngine == EngineType::AIC ? CoreKind::kCube : CoreKind::kVector)) kFunction(arguments...);
}

// The system's part of a workspace comes first.
inline constexpr uint64_t RESERVED_WORKSPACE = 16 * 1024 * 1024;
void SetSysWorkspace(uint8_t* workspace);
uint8_t* GetSysWorkSpacePtr();
uint8_t* GetUserWorkspace(uint8_t* workspace);
inline void SetSysWorkSpacePtr(uint8_t* workspace) { SetSysWorkspace(workspace); }

}  // namespace AscendC

using AscendC::GetSysWorkSpacePtr;
using AscendC::SetSysWorkSpacePtr;

inline constexpr uint64_t ASC_UB_SIZE = AscendC::TOTAL_UB_SIZE;
inline constexpr uint64_t ASC_L1_SIZE = 512 * 1024;
inline constexpr uint64_t ASC_L0A_SIZE = AscendC::TOTAL_L0A_SIZE;
inline constexpr uint64_t ASC_L0B_SIZE = AscendC::TOTAL_L0B_SIZE;
inline constexpr uint64_t ASC_L0C_SIZE = AscendC::TOTAL_L0C_SIZE;
inline constexpr uint64_t ASC_BT_SIZE = 1024;

// Macros, so that a file which uses none of them reads the same to both kinds of core and is compiled once.
#if defined(__DAV_CUBE__)
#define g_coreType ::AscendC::AIC
#elif defined(__DAV_VEC__)
#define g_coreType ::AscendC::AIV
#endif
#ifdef g_coreType
#define ASCEND_IS_AIC constexpr(g_coreType == ::AscendC::AIC)
#define ASCEND_IS_AIV constexpr(g_coreType == ::AscendC::AIV)
#else
// One copy of the code serves both kinds.
#define ASCEND_IS_AIC (::tilehost::ascendc::is_core(::tilehost::device::CoreKind::kCube))
#define ASCEND_IS_AIV (::tilehost::ascendc::is_core(::tilehost::device::CoreKind::kVector))
#endif
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
