#include "checkpoint/npy_header.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>
#include <vector>

#include "checkpoint/content_error.h"
#include "checkpoint/limits.h"

namespace gan::checkpoint {
namespace {

constexpr std::string_view kSaveNumbers = "Save one array of numbers: numpy.asarray(x, dtype=numpy.float32).";

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  ContentError malformed() const { return damaged("its .npy header is malformed at ", excerpt(rest_)); }

  bool accept(std::string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) throw malformed();
  }

  /// Calls `read_item` for each item between the brackets. A comma may follow the last.
  void read_list(std::string_view open, std::string_view close, const auto& read_item) {
    expect(open);
    while (!accept(close)) {
      read_item();
      if (accept(",")) continue;
      expect(close);
      break;
    }
  }

  std::string_view read_text() {
    const std::string_view quote = accept("\"") ? "\"" : "'";
    if (quote == "'") expect(quote);
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  bool read_bool() {
    if (accept("True")) return true;
    expect("False");
    return false;
  }

  int64_t read_integer() {
    skip_blanks();
    int64_t number = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), number);
    if (error != std::errc()) throw malformed();
    rest_ = {end, rest_.end()};
    accept("L");  // Python 2's long integers
    return number;
  }

 private:
  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  std::string_view rest_;
};

std::string_view read_description(Scanner& scanner) {
  if (scanner.accept("[")) throw ContentError("its array holds records with named fields. ", kSaveNumbers);
  return scanner.read_text();
}

std::vector<int64_t> read_shape(Scanner& scanner) {
  std::vector<int64_t> shape;
  scanner.read_list("(", ")", [&] {
    if (shape.size() == kMaxAxes) throw ContentError("its array has more than ", kMaxAxes, " axes. Reshape it.");
    shape.push_back(scanner.read_integer());
  });
  return shape;
}

std::string_view without_byte_order(std::string_view description) {
  return description.substr(description.find_first_of("<>|=") == 0 ? 1 : 0);
}

ElementType element_type(std::string_view description) {
  const std::string_view code = without_byte_order(description);
  if (code.starts_with('O')) {
    throw ContentError("its array holds pickled Python objects, such as a dict or tensors. ", kSaveNumbers);
  }
  if (const std::optional<ElementType> type = find_numpy_element_type(code)) return *type;
  throw ContentError("its array has the element type ", excerpt(description), ", which cannot be read. ", kSaveNumbers);
}

struct Fields {
  std::string_view description;
  bool column_major;
  std::vector<int64_t> shape;
};

Fields read_fields(std::string_view text) {
  Scanner scanner(text);
  std::optional<std::string_view> description;
  std::optional<bool> column_major;
  std::optional<std::vector<int64_t>> shape;
  scanner.read_list("{", "}", [&] {
    const std::string_view key = scanner.read_text();
    scanner.expect(":");
    if (key == "descr") {
      description = read_description(scanner);
    } else if (key == "fortran_order") {
      column_major = scanner.read_bool();
    } else if (key == "shape") {
      shape = read_shape(scanner);
    } else {
      throw damaged("its .npy header has the unknown key ", excerpt(key));
    }
  });
  if (!description || !column_major || !shape) throw damaged("its .npy header lacks descr, fortran_order or shape");
  return {*description, *column_major, std::move(*shape)};
}

}  // namespace

bool describes_objects(std::string_view text) {
  return without_byte_order(read_fields(text).description).starts_with('O');
}

NpyHeader parse_npy_header(std::string_view text) {
  auto [description, column_major, shape] = read_fields(text);
  return {element_type(description), description.starts_with('>'),
          column_major ? Layout::column_major(std::move(shape)) : Layout::row_major(std::move(shape))};
}

}  // namespace gan::checkpoint
