/// \file
/// A cuBLAS function whose turn in its stream has come. It gets at memory only through the checks
/// here.
#pragma once

#include "cublas/compute/cores.hpp"
#include "cublas/operands/placed.hpp"
#include "device/device.hpp"
#include "device/execution/routine_run.hpp"

#include <map>
#include <string>
#include <string_view>

namespace course::cublas {

class Routine {
 public:
  /// What to tell the program about those of its pointers that are not to CUDA's memory.
  using HostPointerCures = std::map<const void*, std::string>;

  Routine(std::string_view name, const HostPointerCures& cures, device::Device& device,
          device::RoutineRun& run)
      : name_(name), host_pointer_cures_(cures), device_(device), run_(run) {}

  // These end the routine with a finding unless the operand lies in a live buffer.
  void check_place(const Operand& operand);
  /// `cure` is for a part that nothing has written, if there is more to say than usual.
  Batch read(const Operand& operand, std::string_view cure = {});
  Batch write(const Operand& operand);
  Batch update(const Operand& operand, std::string_view cure = {});
  Number value_of(const Factor& factor);
  /// A reduction stores its result once it has read all else, so that may lie anywhere.
  void store_result(const Operand& result, Number value);

  [[nodiscard]] Cores cores() const;
  void note_multiply_adds(double count) { run_.note_multiply_adds(count); }
  /// Marks the outputs as written.
  void finish();

 private:
  Placed place(const Operand& operand, bool is_written);
  Placed::Member place_member(const Operand& operand, const std::string& name, sim::Address address,
                              const char* verb);
  void check_bounds(const Operand& operand, const std::string& name, Placed::Member member,
                    const char* verb);
  void check_written(const Placed& placed, std::string_view cure);
  /// Also checks that no output overlaps it.
  Batch keep(Placed placed);
  void report_overlap(const Placed& output, const Placed& other, sim::Address address);

  std::string_view name_;
  const HostPointerCures& host_pointer_cures_;
  device::Device& device_;
  device::RoutineRun& run_;
  std::vector<Placed> used_;
  bool has_race_ = false;
};

}  // namespace course::cublas
