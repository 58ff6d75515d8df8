// The runtime passes these enumerations to the device, and back, with a cast. This file does not
// compile if the toolkit gives one of their values another number.
#include "device/base/error.hpp"
#include "device/calls/copy_validation.hpp"
#include "device/execution/context.hpp"
#include "device/memory/arrays.hpp"
#include "device/memory/pools.hpp"
#include "device/streams/streams.hpp"

#include <cuda_runtime_api.h>

namespace course::cudart {
namespace {

using namespace device;

constexpr bool same_number(auto ours, auto theirs) { return int(ours) == int(theirs); }

static_assert(same_number(Error::none, cudaSuccess));
static_assert(same_number(Error::invalid_value, cudaErrorInvalidValue));
static_assert(same_number(Error::memory_allocation, cudaErrorMemoryAllocation));
static_assert(same_number(Error::invalid_configuration, cudaErrorInvalidConfiguration));
static_assert(same_number(Error::invalid_pitch_value, cudaErrorInvalidPitchValue));
static_assert(same_number(Error::invalid_symbol, cudaErrorInvalidSymbol));
static_assert(same_number(Error::invalid_memcpy_direction, cudaErrorInvalidMemcpyDirection));
static_assert(same_number(Error::insufficient_driver, cudaErrorInsufficientDriver));
static_assert(same_number(Error::devices_unavailable, cudaErrorDevicesUnavailable));
static_assert(same_number(Error::missing_configuration, cudaErrorMissingConfiguration));
static_assert(same_number(Error::invalid_device_function, cudaErrorInvalidDeviceFunction));
static_assert(same_number(Error::no_device, cudaErrorNoDevice));
static_assert(same_number(Error::invalid_device, cudaErrorInvalidDevice));
static_assert(same_number(Error::invalid_kernel_image, cudaErrorInvalidKernelImage));
static_assert(same_number(Error::no_kernel_image_for_device, cudaErrorNoKernelImageForDevice));
static_assert(same_number(Error::unsupported_limit, cudaErrorUnsupportedLimit));
static_assert(same_number(Error::invalid_ptx, cudaErrorInvalidPtx));
static_assert(same_number(Error::unsupported_ptx_version, cudaErrorUnsupportedPtxVersion));
static_assert(same_number(Error::jit_compilation_disabled, cudaErrorJitCompilationDisabled));
static_assert(same_number(Error::file_not_found, cudaErrorFileNotFound));
static_assert(same_number(Error::operating_system, cudaErrorOperatingSystem));
static_assert(same_number(Error::invalid_resource_handle, cudaErrorInvalidResourceHandle));
static_assert(same_number(Error::illegal_state, cudaErrorIllegalState));
static_assert(same_number(Error::symbol_not_found, cudaErrorSymbolNotFound));
static_assert(same_number(Error::not_ready, cudaErrorNotReady));
static_assert(same_number(Error::illegal_address, cudaErrorIllegalAddress));
static_assert(same_number(Error::launch_out_of_resources, cudaErrorLaunchOutOfResources));
static_assert(same_number(Error::assert, cudaErrorAssert));
static_assert(same_number(Error::host_memory_already_registered,
                          cudaErrorHostMemoryAlreadyRegistered));
static_assert(same_number(Error::host_memory_not_registered, cudaErrorHostMemoryNotRegistered));
static_assert(same_number(Error::misaligned_address, cudaErrorMisalignedAddress));
static_assert(same_number(Error::launch_failure, cudaErrorLaunchFailure));
static_assert(same_number(Error::cooperative_launch_too_large, cudaErrorCooperativeLaunchTooLarge));
static_assert(same_number(Error::not_permitted, cudaErrorNotPermitted));
static_assert(same_number(Error::stream_capture_unsupported, cudaErrorStreamCaptureUnsupported));
static_assert(same_number(Error::stream_capture_invalidated, cudaErrorStreamCaptureInvalidated));
static_assert(same_number(Error::stream_capture_merge, cudaErrorStreamCaptureMerge));
static_assert(same_number(Error::stream_capture_unmatched, cudaErrorStreamCaptureUnmatched));
static_assert(same_number(Error::stream_capture_unjoined, cudaErrorStreamCaptureUnjoined));
static_assert(same_number(Error::stream_capture_isolation, cudaErrorStreamCaptureIsolation));
static_assert(same_number(Error::stream_capture_implicit, cudaErrorStreamCaptureImplicit));
static_assert(same_number(Error::captured_event, cudaErrorCapturedEvent));
static_assert(same_number(Error::stream_capture_wrong_thread, cudaErrorStreamCaptureWrongThread));
static_assert(same_number(Error::graph_exec_update_failure, cudaErrorGraphExecUpdateFailure));
static_assert(same_number(Error::unknown, cudaErrorUnknown));

static_assert(same_number(NodeType::kernel, cudaGraphNodeTypeKernel));
static_assert(same_number(NodeType::memcpy, cudaGraphNodeTypeMemcpy));
static_assert(same_number(NodeType::memset, cudaGraphNodeTypeMemset));
static_assert(same_number(NodeType::host, cudaGraphNodeTypeHost));
static_assert(same_number(NodeType::graph, cudaGraphNodeTypeGraph));
static_assert(same_number(NodeType::empty, cudaGraphNodeTypeEmpty));
static_assert(same_number(NodeType::wait_event, cudaGraphNodeTypeWaitEvent));
static_assert(same_number(NodeType::event_record, cudaGraphNodeTypeEventRecord));
static_assert(same_number(NodeType::mem_alloc, cudaGraphNodeTypeMemAlloc));
static_assert(same_number(NodeType::mem_free, cudaGraphNodeTypeMemFree));

static_assert(same_number(CaptureMode::global, cudaStreamCaptureModeGlobal));
static_assert(same_number(CaptureMode::own_thread, cudaStreamCaptureModeThreadLocal));
static_assert(same_number(CaptureMode::relaxed, cudaStreamCaptureModeRelaxed));

static_assert(same_number(CopyKind::host_to_host, cudaMemcpyHostToHost));
static_assert(same_number(CopyKind::host_to_device, cudaMemcpyHostToDevice));
static_assert(same_number(CopyKind::device_to_host, cudaMemcpyDeviceToHost));
static_assert(same_number(CopyKind::device_to_device, cudaMemcpyDeviceToDevice));
static_assert(same_number(CopyKind::inferred, cudaMemcpyDefault));

static_assert(same_number(PoolAttribute::reuse_follow_event_dependencies,
                          cudaMemPoolReuseFollowEventDependencies));
static_assert(same_number(PoolAttribute::reuse_allow_opportunistic,
                          cudaMemPoolReuseAllowOpportunistic));
static_assert(same_number(PoolAttribute::reuse_allow_internal_dependencies,
                          cudaMemPoolReuseAllowInternalDependencies));
static_assert(same_number(PoolAttribute::release_threshold, cudaMemPoolAttrReleaseThreshold));
static_assert(same_number(PoolAttribute::reserved_mem_current, cudaMemPoolAttrReservedMemCurrent));
static_assert(same_number(PoolAttribute::reserved_mem_high, cudaMemPoolAttrReservedMemHigh));
static_assert(same_number(PoolAttribute::used_mem_current, cudaMemPoolAttrUsedMemCurrent));
static_assert(same_number(PoolAttribute::used_mem_high, cudaMemPoolAttrUsedMemHigh));

static_assert(same_number(Error::invalid_channel_descriptor, cudaErrorInvalidChannelDescriptor));
static_assert(same_number(Error::invalid_filter_setting, cudaErrorInvalidFilterSetting));
static_assert(same_number(Error::invalid_norm_setting, cudaErrorInvalidNormSetting));
static_assert(same_number(ArrayShape::layered, cudaArrayLayered));
static_assert(same_number(ArrayShape::surface_load_store, cudaArraySurfaceLoadStore));
static_assert(same_number(ArrayShape::cubemap, cudaArrayCubemap));
static_assert(same_number(ArrayShape::texture_gather, cudaArrayTextureGather));
static_assert(same_number(ArrayShape::sparse, cudaArraySparse));
static_assert(same_number(ArrayShape::deferred_mapping, cudaArrayDeferredMapping));
static_assert(same_number(sim::AddressMode::wrap, cudaAddressModeWrap));
static_assert(same_number(sim::AddressMode::clamp, cudaAddressModeClamp));
static_assert(same_number(sim::AddressMode::mirror, cudaAddressModeMirror));
static_assert(same_number(sim::AddressMode::border, cudaAddressModeBorder));
static_assert(same_number(sim::TexelFormat::Kind::signed_integer, cudaChannelFormatKindSigned));
static_assert(same_number(sim::TexelFormat::Kind::unsigned_integer, cudaChannelFormatKindUnsigned));
static_assert(same_number(sim::TexelFormat::Kind::floating, cudaChannelFormatKindFloat));

static_assert(same_number(Context::heap_limit, cudaLimitMallocHeapSize));
static_assert(same_number(Context::map_host_flag, cudaDeviceMapHost));
static_assert(same_number(PageHints::no_device, cudaInvalidDeviceId));

}  // namespace
}  // namespace course::cudart
