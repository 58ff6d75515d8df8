/// @file
/// The instructions that followed warps have run, each with the values and origins of its operands.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "replay/base/arrays.hpp"
#include "replay/why/origin.hpp"

namespace course::replay {

struct LaunchRecord {
  std::uint64_t number = 0;
  std::uint64_t first_block = 0;  ///< How many blocks the earlier launches had
  const KernelCode* code = nullptr;
  model::Dim3 grid, block;
  sim::LazyLocation launched_at;
  Arrays arrays;
};

using Column = sim::Lanes<std::uint64_t>;

/// Columns of one number for each lane. One that rises evenly, as most do, takes two numbers.
class Columns {
 public:
  void add(const Column& column, sim::LaneMask lanes);
  [[nodiscard]] std::uint64_t at(unsigned column, unsigned lane) const;
  [[nodiscard]] std::size_t bytes() const { return words_.capacity() * sizeof words_[0]; }
  void shrink() { words_.shrink_to_fit(); }

 private:
  std::vector<std::uint32_t> words_;  ///< Of each column: how many words it has, then those
};

/// One instruction of one warp. No result is kept, since whatever uses it has it as an operand.
struct Step {
  /// After each kind come its columns. An operand takes two: its origins and its values.
  enum class Kind : std::uint8_t {
    operation,   ///< Operands
    split,       ///< One operand, which is cut into `parts` results
    join,        ///< Operands, which are put side by side
    shuffle,     ///< One operand, and the lane that each takes it from
    collective,  ///< Operands, of which every lane's count
    load,        ///< Offsets. For each part: its values, and `pieces` columns of origins
    bad_load,    ///< Offsets
    store,       ///< Offsets. For each part: an operand
    atomic,      ///< Offsets. For each part: an operand, the value found as another, the new values
  };

  const LaunchRecord* launch = nullptr;
  const sim::Instruction* instruction = nullptr;
  std::uint64_t block = 0;
  std::uint32_t warp = 0, site = 0;
  std::uint32_t iteration = 0;  ///< How often the warp has gone back to the top of a loop
  sim::LaneMask lanes = 0;
  std::uint32_t array = 0;
  Kind kind = Kind::operation;
  std::uint8_t parts = 0, part_bytes = 0, pieces = 1;
  std::int8_t bulk_issuer = -1;  ///< See sim::Request::bulk_issuer.
  std::uint8_t tile_loads = 0;   ///< Of a wgmma: how many steps right before it are its loads
  Columns columns;

  [[nodiscard]] const Opcode& opcode() const { return launch->code->opcode(*instruction); }
  [[nodiscard]] const model::Location& location() const { return launch->code->location(site); }
  [[nodiscard]] const Array& accessed() const { return launch->arrays.all()[array]; }
  [[nodiscard]] bool is_transposition() const {
    return kind == Kind::collective && instruction->counter != sim::CounterKind::matrix &&
           opcode().is({"wmma", "ldmatrix", "stmatrix", "movmatrix"});
  }
  [[nodiscard]] std::int64_t offset(unsigned part, unsigned lane) const {
    return static_cast<std::int64_t>(columns.at(0, lane)) + std::int64_t{part} * part_bytes;
  }
};

/// It forgets its oldest steps when it is full.
class StepLog {
 public:
  explicit StepLog(std::size_t capacity_bytes) : capacity_(capacity_bytes) {}

  /// The index that the next step will get.
  [[nodiscard]] std::uint64_t next_index() const { return forgotten_ + steps_.size(); }
  std::uint64_t add(Step step);

  /// Null if the origin is no step, or a forgotten one.
  [[nodiscard]] const Step* find(Origin origin) const;
  [[nodiscard]] bool has_forgotten() const { return forgotten_ != 0; }

 private:
  std::size_t capacity_, bytes_ = 0;
  std::uint64_t forgotten_ = 0;
  std::deque<Step> steps_;
};

}  // namespace course::replay
