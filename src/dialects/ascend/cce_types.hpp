// The keywords and global type names of the vendor's compiler. Plain host code may include this too.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "tilehost/numeric/floats.hpp"

// The driver defines the keywords that its rewriter looks for; elsewhere they mean nothing.
#ifndef __global__
#define __global__
#endif
#ifndef __aicore__
#define __aicore__
#endif
#ifndef __ubuf__
#define __ubuf__
#endif
#ifndef __gm__
#define __gm__
#endif
#ifndef __cbuf__
#define __cbuf__
#endif
#ifndef __ca__
#define __ca__
#endif
#ifndef __cb__
#define __cb__
#endif
#ifndef __cc__
#define __cc__
#endif
#ifndef __fbuf__
#define __fbuf__
#endif
#define __host__
#define __in__
#define __out__
#define __tf__

using half = tilehost::numeric::Half;
#if !defined(__clang__) && !defined(__aarch64__)
using __fp16 = half;
#endif
using float16_t = half;
using float32_t = float;
using bfloat16_t = tilehost::numeric::BFloat16;
using float8_e4m3_t = tilehost::numeric::Float8E4M3;
using float8_e5m2_t = tilehost::numeric::Float8E5M2;
using float8_e8m0_t = tilehost::numeric::Float8E8M0;
using hifloat8_t = tilehost::numeric::HiFloat8;
using float4_e2m1x2_t = tilehost::numeric::Float4E2M1x2;
using float4_e1m2x2_t = tilehost::numeric::Float4E1M2x2;

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };

enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
