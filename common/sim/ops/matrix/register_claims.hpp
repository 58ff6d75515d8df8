/// @file
/// The check that nothing reads the accumulators of a wgmma, or changes its registers of A, before
/// the wait for it. Only kernels with a wgmma get the instructions that check this.
#pragma once

#include <cstdint>

#include "sim/compile/decoder.hpp"

namespace course::sim {

/// Call it before each PTX instruction is decoded, and emit_claim_updates() after.
void emit_claim_checks(Decoder& decoder);
void emit_claim_updates(Decoder& decoder);

}  // namespace course::sim
