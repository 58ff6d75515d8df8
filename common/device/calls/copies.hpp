/// \file
/// Queues copies and memsets, and decides which of them make the host wait.
#pragma once

#include "device/calls/api_call.hpp"

namespace course::device {

/// These use the default stream, as cudaMemcpy and cudaMemset do.
void copy_now(ApiCall& call, const CopyTask& copy);
void fill_now(ApiCall& call, const FillTask& fill);

void copy_async(ApiCall& call, CopyTask copy, StreamHandle handle);
void fill_async(ApiCall& call, const FillTask& fill, StreamHandle handle);

}  // namespace course::device
