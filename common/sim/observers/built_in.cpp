#include "sim/observers/built_in.hpp"

#include <algorithm>
#include <utility>

namespace course::sim {

BuiltInObservers::BuiltInObservers(const Launch& launch, const Memory& memory) {
  const Program& program = *launch.kernel->program;
  if (launch.want_profile) profiler.emplace(program);
  if (launch.want_profile && launch.max_touches > 0) touches.emplace(launch.max_touches);
  if (launch.want_activity) activity.emplace(launch);
  if (launch.sampling) sampler.emplace(*launch.sampling);
  if (launch.want_footprint) footprint.emplace(program);
  if (program.reads_texels) stale_texels.emplace();
  // These checks judge the pattern of all accesses, which a sample does not show.
  if (launch.sampling) return;
  const std::vector<PointerArgument> pointers = pointer_arguments(launch, memory);
  if (!restricted.emplace(launch, pointers).is_needed()) restricted.reset();
  if (std::ranges::any_of(pointers, [](const PointerArgument& pointer) {
        return pointer.allocation->rows.has_padding();
      }))
    padding.emplace(launch.arguments);
  if (!program.extern_shared_names.empty()) shared_layout.emplace();
}

std::vector<Observer*> BuiltInObservers::list() {
  std::vector<Observer*> present;
  if (profiler) present.push_back(&*profiler);
  if (activity) present.push_back(&*activity);
  if (touches) present.push_back(&*touches);
  if (sampler) present.push_back(&*sampler);
  if (footprint) present.push_back(&*footprint);
  if (restricted) present.push_back(&*restricted);
  if (padding) present.push_back(&*padding);
  if (shared_layout) present.push_back(&*shared_layout);
  if (stale_texels) present.push_back(&*stale_texels);
  return present;
}

void BuiltInObservers::finish(LaunchResult& result, MistakeLog& mistakes) {
  if (padding && result.fault == Fault::none) padding->add_to(mistakes);
  if (shared_layout) shared_layout->add_to(mistakes);
  if (profiler || sampler) result.profile.emplace();
  if (profiler) profiler->add_to(*result.profile);
  if (touches) result.profile->touches = std::move(touches->touches);
  if (sampler) result.profile->sample = std::move(sampler->sample);
  if (footprint) footprint->add_to(result);
}

}  // namespace course::sim
