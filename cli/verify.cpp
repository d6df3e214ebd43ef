#include "cli/verify.hpp"

#include <algorithm>
#include <utility>

#include "cli/memory.hpp"
#include "cli/status_line.hpp"

namespace upsweep::cli {
namespace {

using conformance::case_result;
using conformance::outcome;
using conformance::report;

// Shorter limits leave some cases too little to work on. Sweeps rise from 0 whatever the limit.
constexpr std::int64_t least_limit = 64;
constexpr std::int64_t greatest_limit = std::int64_t{1} << 24;

bool is_chosen(const case_choice& choice, const std::string& name) {
  const bool is_large = name.starts_with("large/") || name.starts_with("huge/");
  return name.starts_with(choice.prefix) && (choice.large || !is_large);
}

std::vector<case_result> failures_in(const report& results) {
  std::vector<case_result> failures;
  for (const case_result& result : results.results()) {
    if (result.what == outcome::failed) failures.push_back(result);
  }
  return failures;
}

class verification {
 public:
  verification(const verified_backend& subject, const case_choice& choice, std::FILE* out)
      : subject_(subject), choice_(choice), out_(out) {
    around_.max_bytes = spare_bytes();
  }

  report run(int total) {
    print(subject_.label + ": " + subject_.description);
    int begun = 0;
    const auto begin = [&](const std::string& name) {
      if (!is_chosen(choice_, name)) return false;
      show_progress(++begun, total, name);
      return true;
    };
    report results(begin, [&](const case_result& result) { print_unless_passed(result); });
    subject_.run(around_, results);
    if (std::vector<case_result> failures = failures_in(results); !failures.empty()) {
      const case_result smallest = shrink(std::move(failures));
      print("  smallest failing case: " + smallest.name + ": " + smallest.reason);
    }
    print("  " + std::to_string(results.count(outcome::passed)) + " passed, " +
          std::to_string(results.count(outcome::failed)) + " failed, " +
          std::to_string(results.count(outcome::skipped)) + " skipped");
    return results;
  }

  int count_cases() const {
    int total = 0;
    report none([&](const std::string& name) {
      total += is_chosen(choice_, name) ? 1 : 0;
      return false;
    });
    subject_.run(around_, none);
    return total;
  }

 private:
  // Doubles the limit on lengths until a case fails, then bisects. A failure that will not come
  // back, or that needs more than the greatest limit, stays as it was first seen.
  case_result shrink(std::vector<case_result> failures) {
    const auto still_fail = [&](std::int64_t limit) {
      std::vector<case_result> again = rerun(failures, limit);
      if (again.empty()) return false;
      failures = std::move(again);
      return true;
    };
    std::int64_t passing = least_limit - 1;
    std::int64_t failing = least_limit;
    for (; !still_fail(failing); failing *= 2) {
      if (failing >= greatest_limit) return failures.front();
      passing = failing;
    }
    while (failing - passing > 1) {
      const std::int64_t middle = (passing + failing) / 2;
      (still_fail(middle) ? failing : passing) = middle;
    }
    return failures.front();
  }

  std::vector<case_result> rerun(const std::vector<case_result>& cases, std::int64_t limit) {
    status_.show(subject_.label + ": trying again with up to " + std::to_string(limit) +
                 " elements");
    conformance::environment limited = around_;
    limited.max_length = limit;
    report results([&](const std::string& name) {
      return std::any_of(cases.begin(), cases.end(),
                         [&](const case_result& each) { return each.name == name; });
    });
    subject_.run(limited, results);
    return failures_in(results);
  }

  // A log gets a line for each tenth.
  void show_progress(int number, int total, const std::string& name) {
    const std::string text =
        subject_.label + ": case " + std::to_string(number) + " of " + std::to_string(total);
    status_.show(text + ", " + name);
    if (!status_.on_terminal() && 10 * number / total > 10 * (number - 1) / total) {
      std::fprintf(stderr, "%s\n", text.c_str());
    }
  }

  void print_unless_passed(const case_result& result) {
    if (result.what == outcome::passed) return;
    print((result.what == outcome::failed ? "  FAILED " : "  skipped ") + result.name + ": " +
          result.reason);
  }

  void print(const std::string& line) {
    status_.erase();
    std::fprintf(out_, "%s\n", line.c_str());
    std::fflush(out_);
  }

  const verified_backend& subject_;
  const case_choice& choice_;
  std::FILE* out_;
  conformance::environment around_;
  status_line status_;
};

}  // namespace

bool verify(const std::vector<verified_backend>& subjects, const case_choice& choice,
            std::FILE* out, std::string heading) {
  const auto print_heading = [&] { std::fputs(std::exchange(heading, "").c_str(), out); };
  int passed = 0;
  int failed = 0;
  for (const verified_backend& subject : subjects) {
    if (!subject.run) {
      print_heading();
      std::fprintf(out, "%s: skipped: %s\n", subject.label.c_str(), subject.description.c_str());
      continue;
    }
    verification cases(subject, choice, out);
    const int total = cases.count_cases();
    if (total == 0) continue;
    print_heading();
    const report results = cases.run(total);
    passed += results.count(outcome::passed);
    failed += results.count(outcome::failed);
  }
  if (passed + failed == 0) {
    throw std::runtime_error("no case ran; check --only, and add --large for large/ and huge/");
  }
  return failed == 0;
}

}  // namespace upsweep::cli
