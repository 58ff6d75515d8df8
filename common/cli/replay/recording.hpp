/// @file
/// Puts the messages of a traced run together as the recording that the page plays.
/// common/replay/page/recording.mjs describes its fields.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "cli/replay/recorded_program.hpp"

namespace course::cli {

/// `verdict` is that of the first run, whose findings the user has seen.
nlohmann::json recording_of(const RecordedProgram& program, const RecordedRun& run,
                            const RunVerdict& verdict);

/// The whole page, with its styles and its scripts.
std::string replay_page(const nlohmann::json& recording);

}  // namespace course::cli
