/// @file
/// All that a lesson's checks usually need. See docs/writing-a-lesson.md.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "grading/answer.hpp"
#include "grading/architectures.hpp"
#include "grading/buffers.hpp"
#include "grading/check.hpp"
#include "grading/outputs.hpp"
#include "grading/pictures.hpp"
#include "grading/simulator.hpp"
#include "grading/tools.hpp"
