// What a kernel's glue code is given, and what it answers with: the index space, access patterns and binary.
// Glue code is built as C++11.
#pragma once

#include <stdint.h>

#define _IN_
#define _OUT_
#define _INOUT_

namespace tpc_lib_api {

constexpr uint32_t MAX_INDEX_SPACE_DIM_SIZE = 5, MAX_TENSOR_DIM = 25, MAX_SCALAR_PARAMS = 32, MAX_NODE_NAME = 64;

enum DeviceId { DEVICE_ID_GAUDI = 1, DEVICE_ID_GRECO, DEVICE_ID_GAUDI2, DEVICE_ID_GAUDI3, DEVICE_ID_MAX };

enum GlueCodeReturn {
  GLUE_SUCCESS,
  GLUE_NODE_NOT_FOUND,
  GLUE_INSUFFICIENT_ISA_BUFFER,
  GLUE_INCOMPATIBLE_INPUT_COUNT,
  GLUE_INCOMPATIBLE_INPUT_SIZE,
  GLUE_INCOMPATIBLE_OUTPUT_COUNT,
  GLUE_INCOMPATIBLE_OUTPUT_SIZE,
  GLUE_INCOMPATIBLE_DATA_TYPE,
  GLUE_UNSUPPORTED_LAYER_CONFIGURATION,
  GLUE_INSUFFICIENT_AUX_BUFFER_SIZE,
  GLUE_UNSUPPORTED_QUANT_PARAMS,
  GLUE_UNSUPPORTED_BROADCAST_MODE,
  GLUE_UNSUPPORTED_API_VERSION,
  GLUE_NON_STATIC_INPUT_TENSOR,
  GLUE_KERNEL_REQUIRE_REDUCIBLE_TENSOR,
  GLUE_INVALID_SHAPE_INFERENCE_ID,
  GLUE_KERNEL_INVALID_SCALAR_ARGUMENT,
  GLUE_UNSUPPORTED_LOW_FCD_INPUT,
  GLUE_INSUFFICIENT_ELF_BUFFER,
  GLUE_MISSING_PRIVATE_STRUCTURE,
  GLUE_UNSUPPORTED_5D_TENSORS,
  GLUE_CGUID_GRAPH_UNCHANGED,
  GLUE_SIF_NULL_PTR,
  GLUE_UNSUPPORTED_DYNAMIC_SHAPE,
  GLUE_UNSUPPORTED_HUGE_TENSORS,
  GLUE_FAILED = 400
};

enum TensorDataType {
  DATA_I4 = 0x1,
  DATA_U4 = 0x2,
  DATA_I8 = 0x4,
  DATA_U8 = 0x8,
  DATA_F8_152 = 0x10,
  DATA_F8_143 = 0x20,
  DATA_I16 = 0x40,
  DATA_U16 = 0x80,
  DATA_BF16 = 0x100,
  DATA_F16 = 0x200,
  DATA_I32 = 0x400,
  DATA_U32 = 0x800,
  DATA_F32 = 0x1000,
  DATA_I64 = 0x2000,
  DATA_U64 = 0x4000,
  NUM_DATATYPES = 15
};

struct GuidInfo {
  char name[MAX_NODE_NAME];
  union {
    uint64_t Value;
    struct {
      uint64_t hashValue : 56, sharedObjectId : 8;
    };
  } nameHash;
  union {
    uint32_t kernelProperties;
    struct {
      uint32_t supportsDynamicShapes : 1, supports64bit : 1;
    };
  };
};

struct UserParams {
  void* nodeParams;
  uint32_t nodeParamsSize;
};

struct TensorGeometry {
  uint32_t dims;
  uint64_t maxSizes[MAX_TENSOR_DIM], minSizes[MAX_TENSOR_DIM];
  TensorDataType dataType;
};

struct TensorQuantizationParam {
  union {
    int8_t zeroPoint, fp8bias;
    uint8_t zeroPointU8;
  };
  double scale;
};

struct TensorDataLayout {
  char layout[MAX_TENSOR_DIM];
};

struct Tensor {
  TensorGeometry geometry;
  TensorQuantizationParam quantizationParam;
  TensorDataLayout layout;
  union {
    uint32_t flags;
    struct {
      uint32_t Reducible : 1, Null : 1;
    };
  };
  const void* pData;
  uint32_t permutation[MAX_TENSOR_DIM], reserved[6];
};

struct AuxTensor {
  TensorGeometry geometry;
  void* pData;
  uint64_t bufferSize;
  union {
    uint32_t flags;
    struct {
      uint32_t sramAlloc : 1, noInit : 1;
    };
  };
  uint32_t reserved[6];
};

struct DimIndexSpaceMapping {
  uint32_t indexSpaceDim;
  float a, start_b, end_b;
  bool allRequired;
};

union ElementValue {
  uint64_t u64Value;
  int64_t i64Value;
  uint32_t u32Value;
  int32_t i32Value;
  uint16_t u16Value;
  int16_t i16Value;
  uint8_t u8Value;
  int8_t i8Value;
  float fValue;
};

struct TensorAccessPattern {
  union {
    uint32_t Value;
    struct {
      uint32_t allRequired : 1, memsetBeforeExecution : 1, inputsReusability : 16, inputReusabilityBinding : 1,
          sparseAccess : 1, noRmwAccess : 1, fullyAccessedOnce : 1, fullyWritten : 1;
    };
  };
  DimIndexSpaceMapping mapping[MAX_TENSOR_DIM];
  ElementValue memsetValue;
  uint32_t reserved[6];
};

struct HabanaKernelParams {
  int apiVersion;
  DeviceId deviceId;
  GuidInfo guid;
  UserParams nodeParams;
  Tensor* inputTensors;
  uint32_t inputTensorNr;
  Tensor* outputTensors;
  uint32_t outputTensorNr, maxAvailableTpc, useDeterministic;
  uint64_t uniqueNodeId;
  uint32_t debugFlags;
  uint16_t validInputTensors, validOutputTensors;
  uint32_t reserved[24];
};

struct DeviceKernel {
  void* kernelElf;
  uint32_t elfSize, scalarParams[MAX_SCALAR_PARAMS], paramsNr;
};

struct HabanaKernelInstantiation {
  uint32_t indexSpaceRank;
  uint64_t indexSpaceGeometry[MAX_INDEX_SPACE_DIM_SIZE];
  TensorAccessPattern *inputTensorAccessPattern, *outputTensorAccessPattern;
  AuxTensor* auxiliaryTensors;
  uint32_t auxiliaryTensorNr;
  DeviceKernel kernel;
  uint32_t preferredSplitDim, reserved[15];
};

// Shape inference belongs to the graph compiler, so a library may name these but not look inside.
struct ShapeInferenceParams;
struct ShapeInferenceOutput;

}  // namespace tpc_lib_api
