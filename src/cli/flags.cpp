#include "cli/flags.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "checkpoint/content_error.h"
#include "cli/json_input.h"
#include "cli/values.h"
#include "hub/url.h"

namespace gan::cli {
namespace {

/// What CLI11 reports for a flag that came without a value.
constexpr std::string_view kNoValue = "true";
constexpr const char* kConfig = "--config";

Flags::ListReader each(Flags::Reader read) {
  return [read = std::move(read)](const std::vector<std::string>& values) { std::ranges::for_each(values, read); };
}

/// Does `read`, and adds the flag's name and a valid use of it to what that complains of.
void explaining(const std::string& name, const std::string& use, const std::function<void()>& read) {
  try {
    naming(name, read);
  } catch (const UsageError& error) {
    throw UsageError(use.empty() ? error.what() : concat(error.what(), " For example: ", use, "."));
  }
}

CLI::callback_t callback(const std::string& names, const std::string& example, Flags::ListReader read) {
  const std::string name = names.substr(0, names.find(','));
  return [name, use = example.empty() ? "" : concat(name, " ", example),
          read = std::move(read)](const CLI::results_t& values) {
    explaining(name, use, [&] { read(values); });
    return true;
  };
}

/// "--some_flag=a_b" is the name "--some-flag" and the value "a_b".
struct LongFlag {
  explicit LongFlag(const std::string& argument) : name(argument.substr(0, argument.find('='))) {
    if (name.size() < argument.size()) value = argument.substr(name.size() + 1);
    std::ranges::replace(name, '_', '-');
  }

  std::string name;
  std::optional<std::string> value;
};

std::optional<bool> truth_of(const std::string& text) {
  const std::string word = lowercase(text);
  if (word == "true" || word == "1" || word == "yes") return true;
  return word == "false" || word == "0" || word == "no" ? std::optional(false) : std::nullopt;
}

/// A JSON key with hyphens, and without the dashes that a flag starts with.
std::string key_name(std::string key) {
  std::ranges::replace(key, '_', '-');
  return key.substr(key.starts_with("--") ? 2 : 0);
}

}  // namespace

Flags::Flags(const std::string& command, const std::string& summary, std::string epilogue)
    : app_(std::make_unique<CLI::App>(summary + '\n', command)), epilogue_(std::move(epilogue)) {
  app_->get_formatter()->column_width(34);
  app_->option_defaults()->take_all();
  app_->set_help_flag("-h,--help", "Print this help");
  app_->set_version_flag("--version", "gan-generate " GAN_VERSION "\n", "Print the version");
  app_->add_option(
          kConfig, [](const auto&) { return true; }, "A JSON object with flags as keys; the command line wins")
      ->option_text("FILE");
}

Flags::~Flags() = default;

CLI::Option* Flags::add(const std::string& names, const std::string& help, Kind kind, const Value& value,
                        ListReader read) {
  const size_t bar = kind == Kind::kToggle ? std::string::npos : value.name.find('|');
  const std::string example =
      value.example.empty() && bar != std::string::npos ? value.name.substr(0, bar) : value.example;
  for (const std::string_view name : split(names, ',')) {
    if (name.starts_with("--")) keys_.emplace(name.substr(2), Key{kind, read, example});
  }
  return app_->add_option(names, callback(names, example, std::move(read)), help)
      ->group(section_)
      ->option_text(value.name);
}

void Flags::option(const std::string& names, const Value& value, const std::string& help, Reader read) {
  add(names, help, Kind::kValue, value, each(std::move(read)));
}

void Flags::list_option(const std::string& names, const Value& value, const std::string& help, ListReader read) {
  add(names, help, Kind::kList, value, std::move(read));
}

// CLI11 calls the readers in the order in which they were declared.
void Flags::base_option(const std::string& name, const Value& value, const std::string& help, Reader read) {
  if (!keys_.empty()) throw std::logic_error("the base option must be declared first");
  base_ = name.substr(2);
  option(name, value, help, std::move(read));
}

void Flags::toggle(const std::string& name, const std::string& help, bool& target) {
  toggle_or_option(name, "", help, [&target](const std::string& value) {
    target = value.empty() || read_choice<bool>(lowercase(value), {{"true", true}, {"false", false}});
  });
}

void Flags::boolean(const std::string& name, const std::string& help, std::function<void(bool)> read) {
  booleans_.insert(name);
  toggle_or_option(name, "", help, [read = std::move(read)](const std::string& value) {
    if (!value.empty() && !truth_of(value)) throw UsageError(concat("'", value, "' is not one of true, false."));
    read(value.empty() || *truth_of(value));
  });
}

void Flags::toggle_or_option(const std::string& name, const std::string& value, const std::string& help, Reader read) {
  const auto read_or_empty = [read = std::move(read)](const std::string& text) { read(text == kNoValue ? "" : text); };
  add(name, help, Kind::kToggle, {value.empty() ? "" : concat("[=", value, "]")}, each(read_or_empty))->expected(0);
}

void Flags::positional(const std::string& name, Presence presence, const std::string& help, Reader read) {
  CLI::Option* option = app_->add_option(name, callback(name, "", each(std::move(read))), help);
  option->required(presence == Presence::kRequired || presence == Presence::kOneOrMore)->option_text(" ");
  if (presence == Presence::kOneOrMore || presence == Presence::kAnyNumber) option->expected(1, -1)->allow_extra_args();
}

std::vector<std::string> Flags::long_names(const std::string& prefix) const {
  std::vector<std::string> names;
  for (const CLI::Option* option : std::as_const(*app_).get_options()) {
    for (const std::string& name : option->get_lnames()) {
      if (prefix == "--" || keys_.contains(name)) names.push_back(prefix + name);
    }
  }
  return names;
}

/// Spells flags with hyphens and makes each value an argument of its own, where CLI11 takes it whatever it looks like.
std::vector<std::string> Flags::normalise(const std::vector<std::string>& arguments) const {
  std::vector<std::string> result;
  auto next = arguments.begin();
  while (next != arguments.end() && *next != "--") {
    const std::string& argument = *next++;
    if (!argument.starts_with("--")) {
      result.push_back(argument);
      continue;
    }
    const auto [name, value] = LongFlag(argument);
    const CLI::Option* option = app_->get_option_no_throw(name);
    if (option == nullptr)
      throw UsageError(concat("there is no flag ", name, ".", did_you_mean(name, long_names("--"))));
    if (!value && booleans_.contains(name) && next != arguments.end() && truth_of(*next)) {
      result.push_back(concat(name, "=", *next++));
    } else if (option->get_expected_max() == 0) {
      result.push_back(value ? concat(name, "=", *value) : name);
    } else if (value || (next != arguments.end() && !next->starts_with("--"))) {
      result.insert(result.end(), {name, value ? *value : *next++});
    } else {
      throw UsageError(concat(name, " needs a value: ", option->get_option_text(), "."));
    }
  }
  result.insert(result.end(), next, arguments.end());
  return result;
}

void Flags::read_keys(const nlohmann::json& object) const {
  std::map<const CLI::Option*, std::string> earlier;
  for (const auto& [key, value] : object.items()) {
    const auto found = keys_.find(key_name(key));
    if (found == keys_.end()) {
      throw UsageError(
          concat("there is no key ", checkpoint::excerpt(key), ".", did_you_mean(key_name(key), long_names(""))));
    }
    if (value.is_null()) continue;
    const CLI::Option* option = app_->get_option("--" + found->first);
    for (const CLI::Option* other : option->get_excludes()) {
      if (earlier.contains(other))
        throw UsageError(concat("it has both ", key, " and ", earlier[other], ". Leave one out."));
    }
    earlier.emplace(option, key);
    const Key& flag = found->second;
    explaining(key, flag.example.empty() ? "" : concat(nlohmann::json(key), ": ", nlohmann::json(flag.example)),
               [&, &given = value] {
                 flag.read(flag.kind == Kind::kList ? as_flag_values(given)
                                                    : std::vector{as_flag_value(given, flag.kind == Kind::kToggle)});
               });
  }
}

void Flags::exclude(const std::string& name, const std::string& other) { app_->get_option(name)->excludes(other); }

bool Flags::is_displaced(const std::string& key) const {
  const CLI::Option* const option = app_->get_option_no_throw("--" + key_name(key));
  return std::ranges::any_of(displacing_, [&](const auto& pair) {
    return option != nullptr && option->check_name(pair.second) &&
           given_.contains(app_->get_option_no_throw(pair.first));
  });
}

bool Flags::is_given(const std::string& name) const {
  return given_.contains(app_->get_option_no_throw("--" + key_name(name))) || is_displaced(name);
}

void Flags::read_defaults(nlohmann::json object) const {
  std::erase_if(object.get_ref<nlohmann::json::object_t&>(),
                [&](const auto& entry) { return !keys_.contains(key_name(entry.first)) || is_given(entry.first); });
  read_keys(object);
}

void Flags::read_configs(const std::vector<std::string>& arguments) {
  std::vector<std::string> files;
  for (size_t i = 0; i < arguments.size() && arguments[i] != "--"; ++i) {
    const CLI::Option* option = arguments[i].starts_with('-') ? app_->get_option_no_throw(arguments[i]) : nullptr;
    if (option == nullptr) continue;
    given_.insert(option);
    if (option->get_expected_max() > 0 && ++i < arguments.size() && option->check_name(kConfig))
      files.push_back(arguments[i]);
  }
  const std::set<const CLI::Option*> typed = given_;
  for (const std::string& file : files) {
    naming(kConfig, [&] { read_path(file); });
    if (configs_) configs_->emplace_back(file);
    nlohmann::json object = read_json_object(file), base = nlohmann::json::object();
    std::erase_if(object.get_ref<nlohmann::json::object_t&>(), [&](const auto& entry) {
      const bool is_base = !base_.empty() && key_name(entry.first) == base_;
      if (is_base && !is_given(base_)) base[entry.first] = entry.second;
      return is_base || is_displaced(entry.first);
    });
    for (const auto& [key, value] : object.items()) {
      if (keys_.contains(key_name(key)) && !value.is_null()) given_.insert(app_->get_option("--" + key_name(key)));
    }
    naming(file, [&] {
      read_keys(base);
      read_keys(object);
    });
    given_ = typed;
  }
}

void Flags::warn_of_repeats() const {
  for (const CLI::Option* option : std::as_const(*app_).get_options()) {
    const auto key = option->get_lnames().empty() ? keys_.end() : keys_.find(option->get_lnames().front());
    if (key == keys_.end() || key->second.kind == Kind::kList || option->count() < 2) continue;
    log::warning(concat("--", key->first, " is given ", option->count(), " times. The last one counts."));
  }
}

std::optional<std::string> Flags::parse(const std::vector<std::string>& arguments) {
  std::vector<std::string> last_first = normalise(arguments);
  read_configs(last_first);
  std::ranges::reverse(last_first);
  try {
    app_->parse(last_first);
    warn_of_repeats();
    return std::nullopt;
  } catch (const CLI::CallForHelp&) {
    return app_->help() + epilogue_;
  } catch (const CLI::CallForVersion& version) {
    return version.what();
  } catch (const CLI::ExtrasError&) {
    const std::string extra = app_->remaining().front();
    throw UsageError(concat("'", hub::without_secrets(extra), "' is neither a flag nor a flag's value.",
                            extra.starts_with('-') ? did_you_mean("-" + extra, long_names("--")) : ""));
  } catch (const CLI::RequiredError&) {
    const auto missing =
        app_->get_options([](CLI::Option* option) { return option->get_required() && option->empty(); });
    throw UsageError(missing.front()->get_name(/*positional=*/true) + " is required.");
  } catch (const CLI::ParseError& error) {
    throw UsageError(concat(error.what(), "."));
  }
}

}  // namespace gan::cli
