#include "cli/flags.h"

#include <CLI/CLI.hpp>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "hub/url.h"

namespace gan::cli {
namespace {

/// What CLI11 reports for a flag that came without a value.
constexpr std::string_view kNoValue = "true";

CLI::callback_t read_each(const std::string& names, Flags::Reader read) {
  return [name = names.substr(0, names.find(',')), read = std::move(read)](const CLI::results_t& values) {
    try {
      std::ranges::for_each(values, read);
    } catch (const UsageError& error) {
      throw UsageError(concat(name, ": ", error.what()));
    }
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

}  // namespace

Flags::Flags(const std::string& command, const std::string& summary, std::string epilogue)
    : app_(std::make_unique<CLI::App>(summary + '\n', command)), epilogue_(std::move(epilogue)) {
  app_->get_formatter()->column_width(34);
  app_->option_defaults()->take_all();
  app_->set_help_flag("-h,--help", "Print this help");
  app_->set_version_flag("--version", "gan-generate " GAN_VERSION "\n", "Print the version");
}

Flags::~Flags() = default;

void Flags::option(const std::string& names, const std::string& value, const std::string& help, Reader read) {
  app_->add_option(names, read_each(names, std::move(read)), help)->option_text(value)->group(section_);
}

void Flags::toggle(const std::string& name, const std::string& help, bool& target) {
  const auto set = [&target](const std::string& value) {
    if (!value.empty()) throw UsageError(concat("this flag takes no value. Leave out '=", value, "'."));
    target = true;
  };
  toggle_or_option(name, "", help, set);
}

void Flags::toggle_or_option(const std::string& name, const std::string& value, const std::string& help, Reader read) {
  const auto read_or_empty = [read = std::move(read)](const std::string& text) { read(text == kNoValue ? "" : text); };
  app_->add_option(name, read_each(name, read_or_empty), help)
      ->expected(0)
      ->option_text(value.empty() ? "" : concat("[=", value, "]"))
      ->group(section_);
}

void Flags::positional(const std::string& name, Presence presence, const std::string& help, Reader read) {
  CLI::Option* option = app_->add_option(name, read_each(name, std::move(read)), help);
  option->required(presence != Presence::kOptional)->option_text(" ");
  if (presence == Presence::kOneOrMore) option->expected(1, -1)->allow_extra_args();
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
    if (option == nullptr) throw UsageError(concat("there is no flag ", name, "."));
    if (option->get_expected_max() == 0) {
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

std::optional<std::string> Flags::parse(const std::vector<std::string>& arguments) {
  std::vector<std::string> last_first = normalise(arguments);
  std::ranges::reverse(last_first);
  try {
    app_->parse(last_first);
    return std::nullopt;
  } catch (const CLI::CallForHelp&) {
    return app_->help() + epilogue_;
  } catch (const CLI::CallForVersion& version) {
    return version.what();
  } catch (const CLI::ExtrasError&) {
    throw UsageError(
        concat("'", hub::without_secrets(app_->remaining().front()), "' is neither a flag nor a flag's value."));
  } catch (const CLI::ParseError& error) {
    throw UsageError(concat(error.what(), "."));
  }
}

}  // namespace gan::cli
