// Compares the processor with the instruction sets that the build targets.
#pragma once

#if defined(__x86_64__) && defined(__GNUC__)
#define HALFTURN_CHECKS_PROCESSOR
/// Builds a function for the oldest x86-64. It may call only other such functions, and C libraries.
#define HALFTURN_BASELINE_TARGET [[gnu::target("arch=x86-64")]]
#else
#define HALFTURN_BASELINE_TARGET
#endif

namespace halfturn {

/// The name of an instruction set that the build uses and the processor lacks, or null.
HALFTURN_BASELINE_TARGET inline const char* find_missing_instructions() {
#ifdef HALFTURN_CHECKS_PROCESSOR
// A compiler defines a feature's macro as 1 when it may use the feature; otherwise the name stands
// unexpanded.
#define HALFTURN_TEXT(macro) #macro
#define HALFTURN_REQUIRE(macro, name) \
  if (HALFTURN_TEXT(macro)[0] == '1' && __builtin_cpu_supports(name) == 0) return name

  __builtin_cpu_init();
  HALFTURN_REQUIRE(__SSE4_2__, "sse4.2");
  HALFTURN_REQUIRE(__POPCNT__, "popcnt");
  HALFTURN_REQUIRE(__AVX__, "avx");
  HALFTURN_REQUIRE(__AVX2__, "avx2");
  HALFTURN_REQUIRE(__FMA__, "fma");
  HALFTURN_REQUIRE(__BMI2__, "bmi2");
  HALFTURN_REQUIRE(__AVX512F__, "avx512f");
  HALFTURN_REQUIRE(__AVX512VL__, "avx512vl");
  HALFTURN_REQUIRE(__AVX512BW__, "avx512bw");
  HALFTURN_REQUIRE(__AVX512DQ__, "avx512dq");
  HALFTURN_REQUIRE(__AVX512VBMI__, "avx512vbmi");
  HALFTURN_REQUIRE(__AVX512VBMI2__, "avx512vbmi2");
  HALFTURN_REQUIRE(__AVX512VNNI__, "avx512vnni");
  HALFTURN_REQUIRE(__AVX512VPOPCNTDQ__, "avx512vpopcntdq");

#undef HALFTURN_REQUIRE
#undef HALFTURN_TEXT
#endif
  return nullptr;
}

}  // namespace halfturn
