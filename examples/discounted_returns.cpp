// The discounted return of every step that many agents have taken: its reward, and a share of the
// next step's return, unless the episode ended there.

#include <cmath>
#include <iostream>
#include <random>
#include <upsweep/recurrence.hpp>
#include <upsweep/upsweep.hpp>
#include <vector>

int main() try {
  constexpr std::size_t steps = 2000;
  constexpr std::size_t agents = 64;
  constexpr double discount = 0.99;
  std::mt19937 random(1);  // NOLINT(*-msc32-c, *-msc51-cpp, *-random-generator-seed): repeatable
  std::vector<double> rewards(steps * agents);
  std::vector<std::uint8_t> ended(rewards.size());
  for (double& reward : rewards) reward = static_cast<double>(random() % 10);
  for (std::uint8_t& flag : ended) flag = random() % 200 == 0 ? 1 : 0;

  // A row is one step of all the agents. A gain of 0 starts afresh.
  const auto table = [](auto& values) { return upsweep::view(values.data(), {steps, agents}); };
  const auto gain = [](std::uint8_t has_ended) { return has_ended != 0 ? 0 : discount; };
  std::vector<double> returns(rewards.size());
  upsweep::recurrence(upsweep::cpu{}, upsweep::mapped(table(ended), gain), table(rewards),
                      table(returns), upsweep::along{.axis = 0, .reverse = true});

  std::vector<double> later(agents);
  for (std::size_t i = rewards.size(); i-- > 0;) {
    double& expected = later[i % agents];
    expected = rewards[i] + gain(ended[i]) * expected;
    if (std::abs(returns[i] - expected) > 1e-12 * expected)
      throw std::runtime_error("return " + std::to_string(i) + " differs from the loop's");
  }
  std::cout << returns.size() << " returns agree with the loop\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
