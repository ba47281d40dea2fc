#include "hub/url.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/text.h"

namespace gan::hub {
namespace {

constexpr std::string_view kAfterScheme = "://";
constexpr size_t kNone = std::string_view::npos;

bool has_bad_port(std::string_view host) {
  const size_t colon = host.find(':');
  return colon != kNone && !host.starts_with('[') && host.find_first_not_of("0123456789", colon + 1) != kNone;
}

/// Strips "user:password@" from `text`, which is the part of a URL after "://".
std::string_view without_user(std::string_view text) {
  const std::string_view authority = text.substr(0, text.find_first_of("/?#"));
  size_t at = authority.rfind('@');
  // A password with a bare "/" ends the authority early, and its start then reads as a port.
  if (at == kNone && has_bad_port(authority)) at = text.rfind('@');
  return at == kNone ? text : text.substr(at + 1);
}

}  // namespace

bool is_url(std::string_view text) {
  const size_t end = text.find(kAfterScheme);
  const auto fits_a_scheme = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '+'; };
  return end != kNone && end > 0 && std::ranges::all_of(text.substr(0, end), fits_a_scheme);
}

Url::Url(std::string text) : text_(std::move(text)) {
  const size_t start = is_url(text_) ? text_.find(kAfterScheme) + kAfterScheme.size() : 0;
  std::string_view rest = without_user(std::string_view(text_).substr(start));
  rest = rest.substr(0, rest.find('#'));
  const size_t question = std::min(rest.find('?'), rest.size());
  location_ = concat(lowercase(text_.substr(0, start)), rest.substr(0, question));
  query_ = rest.substr(question);
}

std::string without_secrets(const std::string& text) { return is_url(text) ? Url(text).shown() : text; }

}  // namespace gan::hub
