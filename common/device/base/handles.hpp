/// \file
/// The objects behind a program's streams, events, graphs and other handles.
#pragma once

#include "device/base/failure.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <string>

// CUDA's runtime and driver share these handle types, so a handle from one works with the other.
struct CUstream_st;
struct CUevent_st;
struct CUgraph_st;
struct CUgraphNode_st;
struct CUgraphExec_st;
struct CUmemPoolHandle_st;
struct CUlib_st;
struct CUfunc_st;
struct CUmod_st;
struct CUctx_st;

namespace course::device {

using StreamHandle = CUstream_st*;
using EventHandle = CUevent_st*;
using GraphHandle = CUgraph_st*;
using NodeHandle = CUgraphNode_st*;
using ExecutableGraphHandle = CUgraphExec_st*;
using PoolHandle = CUmemPoolHandle_st*;
using LibraryHandle = CUlib_st*;
using FunctionHandle = CUfunc_st*;
using ModuleHandle = CUmod_st*;
using ContextHandle = CUctx_st*;

/// Handles are never reused, so a stale one is always caught.
class HandleTable {
 public:
  /// `noun` is for messages, and `invalid` is the error for a handle that is not in the table.
  HandleTable(const char* noun, Error invalid);

  [[nodiscard]] bool contains(const void* handle) const { return objects_.contains(handle); }
  void clear() { objects_.clear(); }

 protected:
  void* add_object(std::shared_ptr<void> object);
  [[nodiscard]] const std::shared_ptr<void>& object(const void* handle) const;

  std::map<const void*, std::shared_ptr<void>> objects_;

 private:
  const char* noun_;
  Error invalid_;
  std::uintptr_t first_, next_;
};

template <class Handle, class Object>
class Handles : public HandleTable {
 public:
  using HandleTable::HandleTable;

  Handle add(std::shared_ptr<Object> added) {
    return static_cast<Handle>(add_object(std::move(added)));
  }
  /// These throw Failure for a handle that is null, destroyed or made up.
  Object& operator[](Handle handle) const { return *static_cast<Object*>(object(handle).get()); }
  std::shared_ptr<Object> share(Handle handle) const {
    return std::static_pointer_cast<Object>(object(handle));
  }
  void remove(Handle handle) {
    const auto kept_until_erased = object(handle);
    objects_.erase(handle);
  }
};

}  // namespace course::device
