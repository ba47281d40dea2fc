#include "cli/second_look.h"

#include <algorithm>
#include <ranges>

#include "base/log.h"
#include "base/text.h"

namespace gan::cli {

void SecondLook::add(const std::string& input, const jobs::Output::Json& warnings) {
  ++inputs_;
  for (const jobs::Output::Json& warning : warnings) {
    Kind& kind = kinds_[warning.value("kind", "")];
    kind.inputs.push_back(input);
    const auto cures = warning.at("try").get<std::vector<std::string>>();
    kind.cure = cures.empty() ? "" : concat(" Try ", join(cures, " or "), ".");
    log::warning(concat(input, ": ", warning.value("message", ""), kind.cure));
  }
}

void SecondLook::summarise() const {
  constexpr size_t kMostNamed = 20;
  if (inputs_ == 0) return;
  std::string text = concat(counted(inputs_, "file"), inputs_ == 1 ? " needs" : " need", " a second look:");
  for (const auto& [name, kind] : kinds_) {
    std::string words = name;
    std::ranges::replace(words, '_', ' ');
    const size_t count = kind.inputs.size();
    text += concat("\n  ", words, " (", count, "): ", join(std::views::take(kind.inputs, kMostNamed), ", "),
                   count > kMostNamed ? concat(" and ", count - kMostNamed, " more above") : "", ".", kind.cure);
  }
  log::warning(text);
}

}  // namespace gan::cli
