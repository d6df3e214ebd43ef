// Times contestants in turn, round after round, so that a noisy machine treats them alike.
#pragma once

#include <algorithm>
#include <cstdio>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

struct contestant {
  std::string name;
  // Runs the work so many times and returns the seconds taken.
  std::function<double(int)> time;
  // Runs the work once and says whether the result is right.
  std::function<bool()> check;
};

// For one run of each contestant.
inline std::vector<double> median_seconds(const std::vector<contestant>& field, int rounds,
                                          int repeats) {
  std::vector<std::vector<double>> samples(field.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < field.size(); ++i) {
      samples[i].push_back(field[i].time(repeats) / repeats);
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& times : samples) {
    std::sort(times.begin(), times.end());
    medians.push_back(times[times.size() / 2]);
  }
  return medians;
}

// The same, after checking each.
inline std::vector<double> race(const std::vector<contestant>& field, int rounds, int repeats) {
  for (const contestant& each : field) {
    if (!each.check()) throw std::runtime_error(each.name + " gave a wrong result");
  }
  return median_seconds(field, rounds, repeats);
}

// In G elements/s.
inline void print_speeds(const std::string& title, const std::vector<contestant>& field,
                         const std::vector<double>& seconds, std::size_t count) {
  std::printf("%-34s", title.c_str());
  for (std::size_t i = 0; i < field.size(); ++i) {
    std::printf("  %s %.2f", field[i].name.c_str(), static_cast<double>(count) / seconds[i] / 1e9);
  }
  std::printf("\n");
  std::fflush(stdout);
}

// Collects each target with its figure, to print last.
class scorecard {
 public:
  void at_least(const std::string& what, double figure, double target) {
    add(what, figure, ">=", target, figure >= target);
  }

  void at_most(const std::string& what, double figure, double target) {
    add(what, figure, "<=", target, figure <= target);
  }

  void note(const std::string& what, double figure) {
    rows_ += padded(what) + two_places(figure) + "\n";
  }

  void print() const { std::printf("\n%sfigure   target\n%s", padded("").c_str(), rows_.c_str()); }

 private:
  static std::string padded(std::string text) {
    text.resize(std::max<std::size_t>(text.size(), 68), ' ');
    return text;
  }

  static std::string two_places(double figure) {
    std::string text(32, '\0');
    text.resize(static_cast<std::size_t>(std::snprintf(text.data(), text.size(), "%6.2f", figure)));
    return text;
  }

  void add(const std::string& what, double figure, const char* relation, double target, bool met) {
    rows_ += padded(what) + two_places(figure) + "   " + relation + two_places(target) +
             (met ? "\n" : "   MISSED\n");
  }

  std::string rows_;
};

}  // namespace bench
