#pragma once

#include "bench/race.hpp"

namespace bench {

void openmp(scorecard& card);

}  // namespace bench
