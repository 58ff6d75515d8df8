#include "views/kernel_json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <type_traits>

namespace course::views {
namespace {

using nlohmann::json;

// Each `fields` names the members of one type once, for writing and for reading. Its `field` is a
// FieldWriter or a FieldReader.

void fields(auto& field, model::Location& location) {
  field("file", location.file);
  field("line", location.line);
}

void fields(auto& field, model::Dim3& size) {
  field("x", size.x);
  field("y", size.y);
  field("z", size.z);
}

void fields(auto& field, sim::Traffic& traffic) {
  field("requests", traffic.requests);
  field("threads", traffic.threads);
  field("bytes", traffic.bytes);
  field("sectors", traffic.sectors);
  field("ideal_sectors", traffic.ideal_sectors);
  field("wavefronts", traffic.wavefronts);
  field("conflicts", traffic.conflicts);
}

void fields(auto& field, sim::Counters& counters) {
  field("instructions", counters.instructions);
  field("thread_instructions", counters.thread_instructions);
  field("branches", counters.branches);
  field("divergent_branches", counters.divergent_branches);
  field("barriers", counters.barriers);
  field("shuffles", counters.shuffles);
  field("multiply_adds", counters.multiply_adds);
  field("matrix_operations", counters.matrix_operations);
  field("wgmma_flops", counters.wgmma_flops);
  field("wgmmas", counters.wgmmas);
  field("overlapped_wgmmas", counters.overlapped_wgmmas);
  field("bulk_load_bytes", counters.bulk_load_bytes);
  field("bulk_store_bytes", counters.bulk_store_bytes);
  field("global_loads", counters.global_loads);
  field("global_stores", counters.global_stores);
  field("global_atomics", counters.global_atomics);
  field("shared_loads", counters.shared_loads);
  field("shared_stores", counters.shared_stores);
  field("shared_atomics", counters.shared_atomics);
  field("local_loads", counters.local_loads);
  field("local_stores", counters.local_stores);
}

void fields(auto& field, sim::RequestSample& request) {
  field("lanes", request.lanes);
  field("bytes", request.bytes);
  field("offsets", request.offsets);
  field("write", request.write);
  field("cost", request.cost);
}

void fields(auto& field, sim::LineProfile& line) {
  fields(field, line.location);
  field("counters", line.counters);
  field("worst_global", line.worst_global);
  field("worst_shared", line.worst_shared);
}

void fields(auto& field, estimate::TimeByLimiter& times) {
  for (std::size_t index = 0; index < times.seconds.size(); ++index)
    field(estimate::limiter_names[index], times.seconds[index]);
}

void fields(auto& field, estimate::Bytes& bytes) {
  field("least", bytes.least);
  field("l2", bytes.l2);
  field("dram", bytes.dram);
  field("cold_dram", bytes.cold_dram);
  field("l1_hit_rate", bytes.l1_hit_rate);
}

void fields(auto& field, estimate::Roofline& roofline) {
  field("flops", roofline.flops);
  field("precision", roofline.precision, estimate::precision_names);
  field("peak_flops_per_second", roofline.peak_flops_per_second);
  field("peak_bytes_per_second", roofline.peak_bytes_per_second);
}

void fields(auto& field, estimate::Occupancy& occupancy) {
  field("blocks_per_sm", occupancy.blocks_per_sm);
  field("theoretical", occupancy.theoretical);
  field("achieved", occupancy.achieved);
  field("bound", occupancy.bound, estimate::occupancy_bound_names);
  field("waves", occupancy.waves);
  field("registers", occupancy.registers);
  field("shared_bytes", occupancy.shared_bytes);
}

void fields(auto& field, estimate::LineCost& line) {
  fields(field, line.location);
  field("seconds", line.seconds);
  field("limiter", line.limiter, estimate::limiter_names);
}

void fields(auto& field, estimate::Estimate& estimate) {
  field("seconds", estimate.seconds);
  field("limiter", estimate.limiter, estimate::limiter_names);
  field("seconds_by_limiter", estimate.by_limiter);
  field("gpu", estimate.gpu);
  field("constants_are_measured", estimate.is_measured);
  field("usual_error", estimate.usual_error);
  field("grid", estimate.grid);
  field("block", estimate.block);
  field("sampled_blocks", estimate.sampled_blocks);
  field("bytes", estimate.bytes);
  field("roofline", estimate.roofline);
  field("occupancy", estimate.occupancy);
  field("lines", estimate.lines);
}

void fields(auto& field, estimate::Measured& measured) {
  field("gpu", measured.gpu);
  field("seconds", measured.seconds);
  field("total_seconds", measured.total_seconds);
}

void fields(auto& field, estimate::KernelProfile& kernel) {
  field("name", kernel.name);
  field("full_name", kernel.full_name);
  field("launches", kernel.launches);
  field("counters", kernel.profile.total);
  field("lines", kernel.profile.lines);
  field("estimate", kernel.estimate);
  field("total_seconds", kernel.total_seconds);
  field("measured", kernel.measured);
}

/// A number, a string or an array of numbers, which the JSON library converts by itself.
template <class T>
concept PlainValue = std::is_constructible_v<json, T>;

struct FieldWriter {
  json object;

  template <class T>
  static json write(T& value) {
    if constexpr (PlainValue<T>) {
      return value;
    } else if constexpr (std::ranges::range<T>) {
      json list = json::array();
      for (auto& element : value) list.push_back(write(element));
      return list;
    } else {
      FieldWriter writer;
      fields(writer, value);
      return std::move(writer.object);
    }
  }

  void operator()(std::string_view key, auto& value) { object[key] = write(value); }
  template <class T>
  void operator()(std::string_view key, std::optional<T>& value) {
    if (value) object[key] = write(*value);
  }
  void operator()(std::string_view key, auto value, const auto& names) {
    object[key] = names[static_cast<std::size_t>(value)];
  }
};

struct FieldReader {
  const json& object;

  template <class T>
  static void read(const json& from, T& value) {
    if constexpr (PlainValue<T>) {
      from.get_to(value);
    } else if constexpr (std::ranges::range<T>) {
      for (const json& element : from) read(element, value.emplace_back());
    } else {
      FieldReader reader{from};
      fields(reader, value);
    }
  }

  void operator()(std::string_view key, auto& value) const { read(object.at(key), value); }
  template <class T>
  void operator()(std::string_view key, std::optional<T>& value) const {
    if (object.contains(key)) read(object.at(key), value.emplace());
  }
  template <class Enum>
  void operator()(std::string_view key, Enum& value, const auto& names) const {
    const auto found = std::ranges::find(names, object.at(key).get<std::string>());
    if (found != names.end()) value = static_cast<Enum>(found - names.begin());
  }
};

}  // namespace

json kernels_json(const std::vector<estimate::KernelProfile>& kernels) {
  std::vector<estimate::KernelProfile> copy = kernels;
  return FieldWriter::write(copy);
}

std::vector<estimate::KernelProfile> read_kernels(const json& list) {
  std::vector<estimate::KernelProfile> kernels;
  FieldReader::read(list, kernels);
  return kernels;
}

}  // namespace course::views
