// Declares and reads one command's flags. CLI11, which is slow to compile, stays behind this header.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace gan::cli {

/// Every flag is taken with hyphens or underscores, as `--flag value` or `--flag=value`. Where a flag comes twice, its
/// reader sees both values in order, so the last one wins, with a warning, unless the reader collects them. The files
/// that --config names are read before the other flags.
class Flags {
 public:
  /// Stores a value, or throws a UsageError about it, to which the flag's name is then added.
  using Reader = std::function<void(const std::string&)>;
  using ListReader = std::function<void(const std::vector<std::string>&)>;

  /// `command` is what the user types before the flags, such as "gan-generate convert".
  Flags(const std::string& command, const std::string& summary, std::string epilogue);
  ~Flags();
  Flags(const Flags&) = delete;
  Flags& operator=(const Flags&) = delete;

  /// Starts a section of the help for the flags that follow.
  void section(std::string title) { section_ = std::move(title); }

  struct Value {
    /// What the help calls it. A name such as "png|jpg" lists the choices, and then needs no example.
    std::string name;
    std::string example{};  ///< which a complaint about a value shows
  };

  /// `names` is such as "--seeds,--seed".
  void option(const std::string& names, const Value& value, const std::string& help, Reader read);
  /// A flag that may be repeated. `read` gets all the values of the command line, or of a JSON key, at once.
  void list_option(const std::string& names, const Value& value, const std::string& help, ListReader read);
  /// A flag that sets `target`, or with `=false` clears it.
  void toggle(const std::string& name, const std::string& help, bool& target);
  /// A toggle of NVIDIA's programs, where true or false, or 1 or 0, may also follow as an argument of its own.
  void boolean(const std::string& name, const std::string& help, std::function<void(bool)> read);

  /// A flag whose value may be left out and so needs the `=`. Without one, `read` gets an empty string.
  void toggle_or_option(const std::string& name, const std::string& value, const std::string& help, Reader read);

  /// A flag that is read before those beside it, so that its reader can call `read_defaults`.
  void base_option(const std::string& name, const Value& value, const std::string& help, Reader read);
  /// Reads the keys that name a flag of this command, unless the user has given that flag or one that displaces it.
  void read_defaults(nlohmann::json object) const;
  /// Whether the command line, or the JSON object that is being read, has the flag or one that displaces it.
  bool is_given(const std::string& name) const;

  /// `name` on the command line sets aside what a config file says of `other`.
  void displaces(const std::string& name, const std::string& other) { displacing_.emplace(name, other); }
  /// Neither the command line nor one JSON object may have both.
  void exclude(const std::string& name, const std::string& other);

  /// Has the files that --config names added to `files`, so that no output replaces them.
  void collect_configs(std::vector<std::filesystem::path>& files) { configs_ = &files; }

  enum class Presence { kRequired, kOptional, kOneOrMore, kAnyNumber };
  void positional(const std::string& name, Presence presence, const std::string& help, Reader read);

  /// Calls the readers, or returns the text to print if --help or --version is among `arguments`.
  /// Throws a UsageError.
  std::optional<std::string> parse(const std::vector<std::string>& arguments);

  /// Calls the readers of an object's keys, which are the flags' names. Throws a UsageError.
  void read_keys(const nlohmann::json& object) const;

 private:
  enum class Kind { kValue, kList, kToggle };
  struct Key {
    Kind kind;
    ListReader read;
    std::string example;
  };

  CLI::Option* add(const std::string& names, const std::string& help, Kind kind, const Value& value, ListReader read);
  std::vector<std::string> normalise(const std::vector<std::string>& arguments) const;
  void read_configs(const std::vector<std::string>& arguments);
  void warn_of_repeats() const;
  std::vector<std::string> long_names(const std::string& prefix) const;
  bool is_displaced(const std::string& key) const;

  std::unique_ptr<CLI::App> app_;
  std::map<std::string, Key> keys_;  ///< by each long name, without its dashes
  std::multimap<std::string, std::string> displacing_;
  std::set<std::string> booleans_;
  std::set<const CLI::Option*> given_;
  std::string base_;  ///< the key of the base option
  std::vector<std::filesystem::path>* configs_ = nullptr;
  std::string section_ = "Options";
  std::string epilogue_;
};

}  // namespace gan::cli
