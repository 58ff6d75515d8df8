#include "sim/observers/built_in.hpp"

#include <utility>

namespace course::sim {

BuiltInObservers::BuiltInObservers(const Launch& launch) {
  const Program& program = *launch.kernel->program;
  if (launch.want_profile) profiler.emplace(program);
  if (launch.want_profile && launch.max_touches > 0) touches.emplace(launch.max_touches);
  if (launch.sampling) sampler.emplace(*launch.sampling);
  if (launch.want_footprint) footprint.emplace(program);
}

std::vector<Observer*> BuiltInObservers::list() {
  std::vector<Observer*> present;
  if (profiler) present.push_back(&*profiler);
  if (touches) present.push_back(&*touches);
  if (sampler) present.push_back(&*sampler);
  if (footprint) present.push_back(&*footprint);
  return present;
}

void BuiltInObservers::finish(LaunchResult& result) {
  if (profiler || sampler) result.profile.emplace();
  if (profiler) profiler->add_to(*result.profile);
  if (touches) result.profile->touches = std::move(touches->touches);
  if (sampler) result.profile->sample = std::move(sampler->sample);
  if (footprint) footprint->add_to(result);
}

}  // namespace course::sim
