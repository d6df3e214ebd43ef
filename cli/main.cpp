// The command's arguments, help and exit status.

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>
#include <csignal>

#include "cli/commands.hpp"
#include "cli/descriptor.hpp"
#include "upsweep/core/catalogue.hpp"

namespace upsweep::cli {
namespace {

constexpr int failure_status = 1;
constexpr int usage_status = 2;

struct named_operator {
  upsweep_op id;
  std::string_view name;
};

constexpr auto operators = [] {
  constexpr std::size_t listed = detail::listed_operators::size;
  std::array<named_operator, listed + 4> all{};
  for (std::size_t k = 0; k < listed; ++k)
    all[k] = {static_cast<upsweep_op>(k), detail::listed_facts[k].name};
  std::ranges::copy(std::array<named_operator, 4>{{{UPSWEEP_PLUS, "sum"},
                                                   {UPSWEEP_MULTIPLIES, "prod"},
                                                   {UPSWEEP_MINIMUM, "min"},
                                                   {UPSWEEP_MAXIMUM, "max"}}},
                    all.begin() + listed);
  return all;
}();

// Every option arrives as text: CLI11's conversions are slow to compile, and read 010 as 8.
CLI::Option* add_text(CLI::App& command, const std::string& flag, const char* placeholder,
                      const std::string& help, std::function<void(const std::string&)> take) {
  CLI::callback_t take_one = [take = std::move(take)](const CLI::results_t& values) {
    take(values.at(0));
    return true;
  };
  return command.add_option(flag, std::move(take_one), help)->type_name(placeholder);
}

template <class Table, class Target>
void add_choice(CLI::App& command, const std::string& flag, const std::string& help,
                const Table& table, Target& target) {
  std::string names;
  for (const auto& row : table) names.append(names.empty() ? "" : ", ").append(row.name);
  add_text(command, flag, "NAME", help + "\nOne of " + names,
           [flag, names, &table, &target](const std::string& text) {
             for (const auto& row : table) {
               if (row.name == text) return void(target = row);
             }
             throw CLI::ValidationError(flag, "'" + text + "' is not one of " + names);
           });
}

// CLI11 2.1 finds a literal ambiguous as the help.
void add_flag(CLI::App& command, const char* flag, const std::string& help) {
  command.add_flag(flag, help);
}

// CLI11 would take --reverse=false and count it as given.
bool is_set(const CLI::App& command, const char* flag) {
  const CLI::results_t& values = command.get_option(flag)->results();
  for (const std::string& value : values) {
    if (value != "true") throw CLI::ValidationError(flag, "takes no value");
  }
  return !values.empty();
}

int whole_number(const char* flag, const std::string& text) {
  int value = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error == std::errc{} && end == last) return value;
  throw CLI::ValidationError(
      flag, "'" + text +
                (error == std::errc::result_out_of_range ? "' is out of range"
                                                         : "' is not a whole number"));
}

std::string path_or(const std::string& path, const char* standard_stream) {
  return path == "-" ? standard_stream : path;
}

class command_line {
 public:
  command_line() {
    app_.set_version_flag("--version", std::string("upsweep ") + upsweep_version(),
                          "Print the version and exit");
    app_.require_subcommand(0, 1);
    app_.footer("`upsweep SUBCOMMAND --help` lists a subcommand's options.");
    add_scan();
    add_fill();
    add_reduction("reduce", UPSWEEP_REDUCE, "Print the sum, or another reduction, of a .npy file");
    add_reduction("argmin", UPSWEEP_ARGMIN, "Print the index of the first NaN or least element");
    add_reduction("argmax", UPSWEEP_ARGMAX, "Print the index of the first NaN or greatest element");
    add_selection("select", UPSWEEP_SELECT, "Write the elements whose flags are not 0");
    add_selection("partition", UPSWEEP_PARTITION,
                  "Write those and then the rest, and print how many");
    add_selection("unique", UPSWEEP_UNIQUE, "Write the first element of each run of equal ones");
    add_run_lengths();
    app_.add_subcommand("devices", "List each back end's hardware and limits, or why it is absent")
        ->footer("")
        ->callback([this] { action_ = [] { return print_devices(), true; }; });
    add_verify();
  }

  // Returns the exit status.
  int run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& help_or_version) {
      return app_.exit(help_or_version);
    }
    if (action_) return action_() ? 0 : failure_status;
    std::fputs(app_.help().c_str(), stderr);
    return usage_status;
  }

 private:
  void add_scan() {
    CLI::App& scan =
        *app_.add_subcommand("scan", "Write the running sums, or another scan, of a .npy file");
    scan.footer("Example: upsweep scan counts.npy offsets.npy --exclusive");
    add_input(scan);
    add_output(scan);
    add_flag(scan, "--exclusive", "Leave each element out of its own result");
    add_flag(scan, "--reverse", "Scan from the last element to the first");
    add_arithmetic(scan);
    add_skipping(scan);
    add_axis_and_backend(scan);
    scan.callback([this, &scan] {
      asked_.skips_missing = is_set(scan, "--skip-missing");
      if (is_set(scan, "--exclusive")) asked_.algorithm = UPSWEEP_EXCLUSIVE_SCAN;
      asked_.reverse = is_set(scan, "--reverse");
      action_ = [this] { return write_scan(finished_request()), true; };
    });
  }

  void add_fill() {
    CLI::App& fill = *app_.add_subcommand(
        "fill-forward", "Write a .npy file with each NaN or NaT replaced by the value before it");
    fill.footer("Example: upsweep fill-forward prices.npy filled.npy --axis 0");
    add_input(fill);
    add_output(fill);
    add_flag(fill, "--reverse", "Take the value after it");
    add_init(fill);
    add_axis_and_backend(fill);
    fill.callback([this, &fill] {
      asked_.algorithm = UPSWEEP_FILL_FORWARD;
      asked_.reverse = is_set(fill, "--reverse");
      action_ = [this] { return write_scan(finished_request()), true; };
    });
  }

  void add_reduction(const char* name, upsweep_algorithm algorithm, const char* help) {
    CLI::App& command = *app_.add_subcommand(name, help);
    command.footer("With --axis, the results come one to a line, in row-major order.");
    add_input(command);
    if (algorithm == UPSWEEP_REDUCE) {
      add_arithmetic(command);
      add_marks(command, "--by-keys", "KEYS",
                "A .npy file of keys. Each run prints its key and its result");
      add_text(command, "--where", "MASK",
               "A .npy file of bool, shaped as IN, that says which elements count",
               [this](const std::string& path) { asked_.mask = path_or(path, "/dev/stdin"); });
    }
    add_skipping(command);
    add_axis_and_backend(command);
    command.callback([this, &command, algorithm] {
      if (asked_.marks && (asked_.axis || asked_.mask))
        throw CLI::ValidationError("--by-keys", "takes no --axis or --where");
      if (asked_.mask == asked_.input && asked_.input == "/dev/stdin")
        throw CLI::ValidationError("--where", "is read beside IN, so only one can be -");
      asked_.skips_missing = is_set(command, "--skip-missing");
      asked_.algorithm = asked_.marks ? UPSWEEP_REDUCE_BY_KEY : algorithm;
      action_ = [this] {
        return (asked_.marks ? print_runs : print_reduction)(finished_request()), true;
      };
    });
  }

  void add_selection(const char* name, upsweep_algorithm algorithm, const char* help) {
    CLI::App& command = *app_.add_subcommand(name, help);
    command.footer("Arrays are flattened in row-major order, and held in memory.");
    add_input(command);
    if (algorithm != UPSWEEP_UNIQUE)
      add_marks(command, "FLAGS", "", "A .npy file with a flag for each element, or -")->required();
    add_output(command);
    add_backend(command);
    command.callback([this, algorithm] {
      asked_.algorithm = algorithm;
      action_ = [this] { return write_selection(finished_request()), true; };
    });
  }

  void add_run_lengths() {
    CLI::App& command =
        *app_.add_subcommand("run-lengths", "Print each run's first element and its length");
    command.footer("The array is flattened in row-major order, and held in memory.");
    add_input(command);
    add_backend(command);
    command.callback([this] {
      asked_.algorithm = UPSWEEP_RUN_LENGTHS;
      action_ = [this] { return print_runs(finished_request()), true; };
    });
  }

  void add_verify() {
    CLI::App& command = *app_.add_subcommand("verify", "Run the conformance suite on this machine");
    command.footer("A failure prints the smallest failing case, and the exit status is 1.");
    add_choice(command, "--backend", "The one to test (default: each that is available)", backends,
               backend_);
    add_text(command, "--only", "PREFIX", "Run only the cases whose names start with this",
             [this](const std::string& prefix) { cases_.prefix = prefix; });
    add_flag(command, "--large", "Add the large/ and huge/ cases, which take up to gigabytes");
    command.callback([this, &command] {
      cases_.large = is_set(command, "--large");
      action_ = [this] { return verify_backends(backend_, cases_); };
    });
  }

  void add_input(CLI::App& command) {
    add_text(command, "IN", "", "The .npy file to read, or -", [this](const std::string& path) {
      asked_.input = path_or(path, "/dev/stdin");
    })->required();
  }

  void add_output(CLI::App& command) {
    add_text(command, "OUT", "",
             "The .npy file to write, or -. It may be IN; replaced when complete",
             [this](const std::string& path) { asked_.output = path_or(path, "/dev/stdout"); })
        ->required();
  }

  CLI::Option* add_marks(CLI::App& command, const char* flag, const char* placeholder,
                         const char* help) {
    return add_text(command, flag, placeholder, help, [this](const std::string& path) {
      asked_.marks = path_or(path, "/dev/stdin");
    });
  }

  static void add_skipping(CLI::App& command) {
    add_flag(command, "--skip-missing", "Leave out each NaN or NaT");
  }

  void add_init(CLI::App& command) {
    add_text(command, "--init", "NUMBER", "A value that starts each line",
             [this](const std::string& text) { asked_.init = text; });
  }

  void add_arithmetic(CLI::App& command) {
    add_choice(command, "--op", "The operator (default: plus)", operators, op_);
    add_init(command);
    add_choice(command, "--dtype", "The type to compute in and give (default: NumPy's)",
               element_types, asked_.dtype);
  }

  void add_axis_and_backend(CLI::App& command) {
    add_text(command, "--axis", "N", "The axis to work along; -1 is the last (default: flatten)",
             [this](const std::string& text) { asked_.axis = whole_number("--axis", text); });
    add_backend(command);
  }

  void add_backend(CLI::App& command) {
    add_choice(command, "--backend", "Where to compute; the bits are the same (default: cpu)",
               backends, backend_);
    add_text(command, "--threads", "N", "The most threads that cpu may use (default: 0, for all)",
             [this](const std::string& text) {
               asked_.threads = whole_number("--threads", text);
               if (asked_.threads < 0) throw CLI::ValidationError("--threads", "must be 0 or more");
             });
  }

  const request& finished_request() {
    asked_.op = op_.id;
    asked_.backend = backend_.value_or(asked_.backend);
    return asked_;
  }

  CLI::App app_{"Scans and reductions of .npy files, with the same bits on every back end.",
                "upsweep"};
  request asked_;
  named_operator op_ = operators[0];
  std::optional<named_backend> backend_;
  case_choice cases_;
  std::function<bool()> action_;
};

// A driver may give them handlers for a moment while it loads.
void block_ignored_signals() {
  sigset_t ignored;
  sigemptyset(&ignored);
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction now{};
    if (signal != SIGFPE && ::sigaction(signal, nullptr, &now) == 0 && now.sa_handler == SIG_IGN)
      sigaddset(&ignored, signal);
  }
  ::pthread_sigmask(SIG_BLOCK, &ignored, nullptr);
}

int fail(int status, std::string cause) {
  for (char& c : cause) {  // a file's name or a driver's message may hold anything
    if (static_cast<unsigned char>(c) < ' ') c = ' ';
  }
  std::fprintf(stderr, "upsweep: %s\n", cause.c_str());
  return status;
}

}  // namespace
}  // namespace upsweep::cli

int main(int argc, char** argv) {
  using namespace upsweep::cli;
  std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on file size is an error, with a message
  block_ignored_signals();
  try {
    const int status = command_line().run(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw_system_error("standard output", "cannot write");
    }
    return status;
  } catch (const CLI::ParseError& error) {
    return fail(usage_status, error.what() + std::string(" (see --help)"));
  } catch (const std::bad_alloc&) {
    return fail(failure_status, "out of memory");
  } catch (const std::exception& error) {
    return fail(failure_status, error.what());
  }
}
