#include "sim/compile/function_compiler.hpp"

#include <algorithm>
#include <set>

#include "sim/checks/non_finite.hpp"
#include "sim/compile/decoder.hpp"
#include "sim/compile/host_sharing.hpp"
#include "sim/compile/invariants.hpp"
#include "sim/compile/operands.hpp"
#include "sim/program/addresses.hpp"
#include "sim/program/moves.hpp"

namespace course::sim {
namespace {

bool stays_in_block(const ptx::Instruction& instruction) {
  if (has_modifier(instruction, {"shared::cluster"})) return false;
  return has_modifier(instruction, {"shared", "shared::cta"}) ||
         is_one_of(instruction.opcode, {"ldmatrix", "stmatrix"}) ||
         (instruction.opcode == "mbarrier" &&
          has_modifier(instruction, {"init", "inval", "test_wait", "try_wait"}));
}

}  // namespace

FunctionCompiler::FunctionCompiler(ProgramBuilder& builder, const Symbol& function)
    : builder_(builder),
      symbol_(function),
      routine_(builder.program().routines[builder.routine(*function.function)]),
      dataflow_(*function.function),
      lines_(*function.module, *function.function, dataflow_),
      float_watch_(*function.module, *function.function, dataflow_),
      accumulator_watch_(*function.module, *function.function, dataflow_) {}

void FunctionCompiler::compile(bool recursive) {
  std::vector<Instruction>& code = program().code;
  routine_.address = builder_.linker().address(symbol_);
  routine_.entry = code.size();
  routine_.function = &function();
  routine_.recursive = recursive;
  site_ = builder_.add_site(lines_.site_of(function().positions.empty() ? -1 : 0));
  lay_out_frame();
  find_shared_names();
  if (function().error) {
    emit_unsupported("PTX that it cannot read (" + *function().error + ")");
    note_origin(0);
    if (program().debug_map) add_to_debug_map({});
    return;
  }

  const std::size_t first_table = program().branch_tables.size();
  const std::vector<BasicBlock> blocks = lay_out(function());
  std::vector<CodeBlock> decoded;
  std::map<std::uint32_t, std::uint32_t> labels;
  for (const BasicBlock& block : blocks) {
    const std::uint32_t begin = labels[block.begin] = code.size();
    compile_block(block, &block == &blocks.back() ? nullptr : &block + 1);
    decoded.push_back({begin, static_cast<std::uint32_t>(code.size()), block.successors});
  }
  for (Instruction& instruction : std::span(code).subspan(routine_.entry)) {
    if (instruction.flow == Flow::branch) instruction.target = labels.at(instruction.target);
  }
  for (std::vector<std::uint32_t>& table :
       std::span(program().branch_tables).subspan(first_table)) {
    for (std::uint32_t& target : table) target = labels.at(target);
  }
  const std::vector<Slot> kept = hoist_invariants(builder_, routine_.entry, invariant_candidates_);
  PlacedRegisters placed = allocate_registers(builder_, decoded, virtuals_, kept);
  routine_.unset = std::move(placed.unset);
  if (recursive) routine_.saved = std::move(placed.all);
  if (program().debug_map) add_to_debug_map(placed.each);
}

void FunctionCompiler::compile_block(const BasicBlock& block, const BasicBlock* next) {
  in_loop_ = block.in_loop;
  pattern_cache_entries_.clear();
  for (std::uint32_t index = block.begin; index < block.end; ++index) {
    compile_instruction(function().body[index]);
    note_origin(index);
  }
  guard_.reset();
  if (block.begin == block.end) {
    emit(nullptr, {}, {}).flow = function().is_kernel ? Flow::exit : Flow::ret;
  } else if (block.falls_through && (weight_ > 0 || next == nullptr || next->begin != block.end)) {
    Instruction& jump = emit(nullptr, {}, {});
    jump.flow = Flow::branch;
    jump.target = block.end;
  }
  note_origin(block.end > 0 ? block.end - 1 : 0);
}

void FunctionCompiler::compile_instruction(const ptx::Instruction& instruction) {
  ++weight_;
  const std::uint32_t site = builder_.add_site(lines_.site_of(instruction));
  // Code that the compiler made up has line 0, and is counted with what comes before it.
  if (program().sites[site].location.line != 0) enter_site(site);
  note_host_sharing(instruction, site_, has_fixed_site(), program().host_sharing);
  guard_.reset();
  try {
    Decoder decoder(*this, instruction);
    if (instruction.guard) guard_ = decoder.source(*instruction.guard, ptx::Type::pred);
    if (const auto object = object_addresses_.find(&instruction);
        object != object_addresses_.end()) {
      emit(add_wide, {decoder.result(0, ptx::Type::u64)},
           {decoder.source(1, ptx::Type::u64), decoder.constant(object->second, ptx::Type::u64)});
    } else {
      decode_and_watch(decoder);
    }
  } catch (CannotDecode& refusal) {
    if (refusal.what.empty()) {
      refusal.what = "the PTX instruction " + instruction.opcode;
      for (const std::string& modifier : instruction.modifiers) refusal.what += '.' + modifier;
    }
    emit_unsupported(std::move(refusal.what));
  }
}

void FunctionCompiler::decode_and_watch(Decoder& decoder) {
  const ptx::Instruction& instruction = decoder.instruction();
  const FloatUse floats = float_watch_.use_of(instruction);
  const std::vector<Instruction>& code = program().code;
  const auto type_of = [](FloatFormat format) {
    return format == FloatFormat::f64   ? ptx::Type::f64
           : format == FloatFormat::f32 ? ptx::Type::f32
                                        : ptx::Type::b32;
  };
  // These have handlers that test their own results, and never need their operands kept.
  const bool is_common = floats.operation <= FloatOperation::multiply_add &&
                         element_bits(floats.makes) > 16 &&
                         !has_modifier(instruction, {"ftz", "sat", "rz", "rm", "rp"});
  // A guarded copy of an operand would seem to be read before it is written.
  const bool needs_watch = floats.operation != FloatOperation::none && !is_common && !guard_;
  std::vector<Slot> watched(1);
  for (const ptx::Operand& operand : floats.operands) {
    if (!needs_watch) break;
    const Slot value = watched.emplace_back(decoder.source(operand, type_of(floats.reads)));
    if (operand.kind != OperandKind::reg || operand.index != instruction.operands[0].index)
      continue;
    emit(value.wide ? copy_wide : copy_narrow, {watched.back() = temporary(value)}, {value})
        .taint_rule = TaintRule::copy;
  }

  const std::size_t first = code.size();
  builder_.instruction_set().decode(decoder);
  annotate(first, instruction, floats);
  if (function().is_kernel && !module().debug && !program().debug_map &&
      may_be_invariant(instruction)) {
    for (std::size_t index = first; index < code.size(); ++index)
      invariant_candidates_.push_back(index);
  }
  if (!needs_watch || code.size() == first) return;
  watched[0] = reg(instruction.operands[0].index);
  Instruction& watch = emit(watch_result, {}, watched);
  watch.reads = floats.reads;
  watch.makes = floats.makes;
  watch.float_operation = floats.operation;
}

void FunctionCompiler::annotate(std::size_t first, const ptx::Instruction& instruction,
                                const FloatUse& floats) {
  if (has_modifier(instruction, {"cas"}) || is_one_of(instruction.opcode, {"mma", "wmma"}))
    program().uses_whole_words = true;
  bool has_short_results = false;
  if (!instruction.operands.empty() && instruction.operands[0].kind != OperandKind::address) {
    for_each_of(OperandKind::reg, instruction.operands[0], [&](std::uint32_t index) {
      has_short_results = has_short_results || ptx::size_of(function().registers[index].type) == 2;
    });
  }
  // nvcc's own code guards nothing but branches, and reads a register before its first write only
  // to carry a value round a loop. With -G it does that with a mov.
  const bool may_carry = in_loop_ && (!module().debug || instruction.opcode == "mov");
  const bool needs_old_result =
      lines_.is_own_code(instruction.position) && dataflow_.result_is_used(instruction) &&
      (instruction.guard || (!may_carry && dataflow_.is_read_before_written(instruction)));
  program().needs_old_results |= needs_old_result;
  const auto names = shared_names_.find(&instruction);
  const bool has_name = names != shared_names_.end() && std::has_single_bit(names->second);
  for (Instruction& emitted : std::span(program().code).subspan(first)) {
    emitted.reads = floats.reads;
    emitted.makes = floats.makes;
    // The watch that follows a step of a library function speaks for it.
    emitted.float_operation =
        is_library_function(floats.operation) ? FloatOperation::unknown_function : floats.operation;
    emitted.has_short_results = has_short_results;
    emitted.is_read_only = instruction.opcode == "ld" && has_modifier(instruction, {"nc"});
    emitted.needs_old_result = needs_old_result;
    emitted.stays_in_block = stays_in_block(instruction);
    emitted.shared_name = has_name ? 1 + std::countr_zero(names->second) : 0;
  }
}

void FunctionCompiler::find_shared_names() {
  if (program().extern_shared_names.size() < 2) return;
  shared_names_ = variables_accessed(function(), [&](const ptx::Operand& operand) {
    const std::size_t index = builder_.extern_shared_index(variable(operand)).value_or(64);
    return index < 64 ? std::uint64_t{1} << index : 0;
  });
}

// nvcc -G inlines __forceinline__ functions without saying where, so their code is counted with the
// program's own line that comes before it.
void FunctionCompiler::enter_site(std::uint32_t site) {
  const Site &next = program().sites[site], &last = program().sites[site_];
  const bool inlined = module().debug && next.system && !last.system;
  site_ = inlined ? builder_.add_site({.location = last.location, .library = next.library}) : site;
}

void FunctionCompiler::emit_unsupported(std::string what) {
  emit(builder_.instruction_set().stop_as_unsupported, {}, {}).target =
      program().unsupported.size();
  program().unsupported.push_back(std::move(what));
}

Instruction& FunctionCompiler::emit(Handler run, const std::vector<Slot>& results,
                                    const std::vector<Slot>& sources) {
  if (results.size() > UINT8_MAX || sources.size() > UINT8_MAX) throw CannotDecode{};
  Instruction& instruction = builder_.append(results, sources);
  instruction.run = run;
  instruction.site = site_;
  instruction.guarded = guard_.has_value();
  instruction.guard = guard_.value_or(Slot{});
  instruction.weight = std::min<unsigned>(weight_, UINT8_MAX);
  weight_ -= instruction.weight;
  return instruction;
}

Slot FunctionCompiler::temporary(Slot shape) {
  shape.offset = virtual_offset + virtuals_.size();
  return virtuals_.emplace_back(shape);
}

Slot FunctionCompiler::reg(std::uint32_t index, unsigned part) {
  const auto [entry, added] = registers_.try_emplace({index, part});
  if (added) entry->second = temporary(slot_for(function().registers[index].type));
  return entry->second;
}

Slot FunctionCompiler::carry() {
  if (!carry_) carry_ = temporary(slot_for(ptx::Type::pred));
  return *carry_;
}

bool FunctionCompiler::fold(const ptx::Operand& result, Slot value) {
  if (program().debug_map) return false;
  const bool unchanging = value.constant || value.offset < fixed::frame_pointer.offset;
  if (!unchanging || guard_ || result.kind != ptx::Operand::Kind::reg ||
      dataflow_.definition(result.index) == nullptr)
    return false;
  const ptx::Type type = function().registers[result.index].type;
  if (type == ptx::Type::b128 || size_of(slot_for(type)) != size_of(value)) return false;
  return registers_.try_emplace({result.index, 0}, value).second;
}

std::uint32_t FunctionCompiler::pattern_cache_entry(const Instruction& access, Slot address) {
  const auto join = [](std::uint64_t high, std::uint32_t low) { return high << 32 | low; };
  const auto [entry, added] = pattern_cache_entries_.try_emplace(
      {reinterpret_cast<std::uintptr_t>(access.run), std::bit_cast<std::uint64_t>(address),
       join(access.site, access.options), join(access.results, access.sources)},
      program().pattern_cache_entries);
  if (added) ++program().pattern_cache_entries;
  return entry->second;
}

std::uint32_t FunctionCompiler::add_local_object(FrameRange range) {
  if (program().local_objects.size() == local_address::max_objects)
    throw Unsupported("a kernel with so many local variables and calls");
  program().local_objects.push_back(range);
  return program().local_objects.size() - 1;
}

void FunctionCompiler::lay_out_frame() {
  const std::vector<ptx::Variable>& variables = function().variables;
  std::size_t end = 0;
  // The arguments of calls are many and never indexed, so they are one object.
  const std::uint32_t whole_frame = add_local_object({});
  for (std::uint32_t index = 0; index < variables.size(); ++index) {
    const ptx::Variable& variable = variables[index];
    const bool in_frame =
        variable.space == ptx::Space::local ||
        (variable.space == ptx::Space::param &&
         !argument_offset({.kind = ptx::Operand::Kind::variable, .index = index}));
    if (!in_frame) continue;
    const std::size_t offset = align_up(end, variable.alignment);
    end = offset + variable.bytes;
    if (end > local_address::max_stack_bytes)
      throw Unsupported("more than 512 KiB of local memory in a thread");
    frame_[index] = {
        {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(variable.bytes)},
        whole_frame};
    if (variable.space != ptx::Space::local) continue;
    frame_[index].object = add_local_object(frame_[index].range);
    if (variable.name.starts_with("__local_depot")) find_local_objects(index);
  }
  routine_.frame_bytes = program().local_objects[whole_frame].bytes = align_up(end, 32);
  if (function().is_kernel) return;
  for (const std::uint32_t index : function().parameters)
    routine_.parameters.push_back(frame_[index].range);
  for (const std::uint32_t index : function().results)
    routine_.results.push_back(frame_[index].range);
}

// nvcc keeps all local arrays in one depot. It takes the address of each with `add.u64 r, %SP, n`,
// and uses other instructions for an address inside one. So these additions give their bounds.
void FunctionCompiler::find_local_objects(std::uint32_t depot) {
  const FrameVariable whole = frame_[depot];
  std::map<std::uint64_t, std::vector<const ptx::Instruction*>> starts;
  for (const ptx::Instruction& instruction : function().body) {
    if (instruction.opcode != "add" || instruction.modifiers != std::vector<std::string>{"u64"} ||
        instruction.operands.size() != 3)
      continue;
    const ptx::Operand &base = instruction.operands[1], &offset = instruction.operands[2];
    if (base.kind != ptx::Operand::Kind::reg || offset.kind != ptx::Operand::Kind::integer)
      continue;
    const std::string& name = function().registers[base.index].name;
    if ((name == "%SP" || name == "%SPL") && offset.bits < whole.range.bytes)
      starts[offset.bits].push_back(&instruction);
  }
  for (auto start = starts.begin(); start != starts.end(); ++start) {
    const auto begin = static_cast<std::uint32_t>(start->first);
    const std::uint32_t end =
        std::next(start) == starts.end() ? whole.range.bytes : std::next(start)->first;
    const std::uint32_t object = add_local_object({whole.range.offset + begin, end - begin});
    for (const ptx::Instruction* addition : start->second) {
      object_addresses_[addition] =
          local_address::make(object, begin) - local_address::make(whole.object, 0);
    }
  }
}

const ptx::Variable* FunctionCompiler::variable(const ptx::Operand& operand) const {
  if (operand.kind == ptx::Operand::Kind::variable) return &function().variables[operand.index];
  if (operand.kind != ptx::Operand::Kind::symbol) return nullptr;
  const auto symbol = builder_.linker().find(operand.name, symbol_.module);
  return symbol ? symbol->variable : nullptr;
}

std::optional<std::uint32_t> FunctionCompiler::argument_offset(const ptx::Operand& operand) const {
  if (!function().is_kernel || operand.kind != ptx::Operand::Kind::variable) return std::nullopt;
  const std::vector<std::uint32_t>& parameters = function().parameters;
  const auto found = std::ranges::find(parameters, operand.index);
  if (found == parameters.end()) return std::nullopt;
  return builder_.kernel().parameters[found - parameters.begin()].offset + operand.offset;
}

FrameRange FunctionCompiler::frame_range(const ptx::Operand& operand) const {
  const auto found = frame_.find(operand.index);
  if (operand.kind != ptx::Operand::Kind::variable || found == frame_.end()) throw CannotDecode{};
  return found->second.range;
}

Slot FunctionCompiler::address_of(const ptx::Operand& operand, Slot shape) {
  const auto sum = [&](Slot base, std::uint64_t offset) {
    if (!shape.wide) throw CannotDecode{};
    const Slot result = temporary(shape);
    emit(add_wide, {result}, {base, builder_.constant(offset, shape)});
    return result;
  };
  if (const auto offset = argument_offset(operand)) {
    program().needs_argument_memory = true;
    return sum(
        builder_.launch_constant({.slot = shape, .offset = offsetof(Shape, arguments), .bytes = 8}),
        *offset);
  }
  if (operand.kind == ptx::Operand::Kind::variable && frame_.contains(operand.index)) {
    const FrameVariable& place = frame_[operand.index];
    return sum(fixed::frame_pointer,
               local_address::make(place.object, place.range.offset) + operand.offset);
  }
  const ptx::Variable* named = variable(operand);
  if (named != nullptr && named->space == ptx::Space::shared) {
    return builder_.shared_address_constant(builder_.shared_address(*named) + operand.offset,
                                            shape);
  }
  const auto symbol = named != nullptr ? Symbol{.variable = named}
                                       : builder_.linker().find(operand.name, symbol_.module);
  if (!symbol) throw CannotDecode{"the symbol " + operand.name + ", of which there is no PTX"};
  return builder_.constant(builder_.linker().address(*symbol) + operand.offset, shape);
}

}  // namespace course::sim
