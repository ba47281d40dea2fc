#include "checkpoint/pickle.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

namespace gan::checkpoint {
namespace {

enum class Opcode : uint8_t {
  kProto = 0x80,
  kFrame = 0x95,
  kStop = '.',
  kMark = '(',
  kPop = '0',
  kPopMark = '1',
  kDup = '2',
  kNone = 'N',
  kTrue = 0x88,
  kFalse = 0x89,
  kUint8 = 'K',
  kUint16 = 'M',
  kInt32 = 'J',
  kDecimal = 'I',
  kLong8 = 0x8A,
  kLong32 = 0x8B,
  kFloat = 'G',
  kText8 = 0x8C,
  kText32 = 'X',
  kText64 = 0x8D,
  kBytes8 = 'C',
  kBytes32 = 'B',
  kBytes64 = 0x8E,
  kByteArray = 0x96,
  kOldString8 = 'U',
  kOldString32 = 'T',
  kEmptyTuple = ')',
  kTuple1 = 0x85,
  kTuple2 = 0x86,
  kTuple3 = 0x87,
  kTuple = 't',
  kEmptyList = ']',
  kAppend = 'a',
  kAppends = 'e',
  kEmptyDict = '}',
  kSetItem = 's',
  kSetItems = 'u',
  kEmptySet = 0x8F,
  kAddItems = 0x90,
  kFrozenSet = 0x91,
  kPut8 = 'q',
  kPut32 = 'r',
  kMemoize = 0x94,
  kGet8 = 'h',
  kGet32 = 'j',
  kGlobal = 'c',
  kStackGlobal = 0x93,
  kReduce = 'R',
  kNewObject = 0x81,
  kNewObjectWithKeywords = 0x92,
  kBuild = 'b',
  kPersistentId = 'Q',
};

Value twos_complement(std::string_view bytes) {
  if (bytes.size() > sizeof(int64_t)) return {HugeInteger{}};
  const bool negative = !bytes.empty() && (bytes.back() & 0x80) != 0;
  int64_t number = negative ? -1 : 0;
  bytes.copy(reinterpret_cast<char*>(&number), bytes.size());
  return {number};
}

Value decimal(std::string_view digits) {
  int64_t number = 0;
  if (std::from_chars(digits.begin(), digits.end(), number).ec != std::errc()) return {HugeInteger{}};
  return {number};
}

/// Bounds a text's length: the pickle memo lets a few bytes make us search or compare the same text over and over.
std::string_view limit_length(std::string_view text, std::string_view what) {
  if (text.size() > kMaxKeyBytes) throw beyond_limit(what, " is longer than ", kMaxKeyBytes, " bytes");
  return text;
}

Value name(std::string_view module, std::string_view member) {
  return {Name{limit_length(module, "a name"), limit_length(member, "a name")}};
}

class Machine {
 public:
  Machine(ByteReader& input, ValueArena& arena, size_t max_steps, size_t steps_before)
      : input_(input), arena_(arena), max_steps_(max_steps), steps_(steps_before) {}

  Pickle run() {
    for (auto opcode = input_.read<Opcode>(); opcode != Opcode::kStop; opcode = input_.read<Opcode>()) {
      count_step();
      execute(opcode);
    }
    return {&top(), std::move(persistent_ids_), steps_};
  }

 private:
  void execute(Opcode opcode);

  ContentError broken(std::string_view cause) const {
    return damaged("its pickle ", cause, " at byte ", input_.offset());
  }

  void count_step() {
    if (++steps_ > max_steps_) throw beyond_limit("its pickle has more than ", max_steps_, " instructions");
  }

  void push(Value value) { stack_.push_back(&arena_.emplace_back(std::move(value))); }
  void push_integer(int64_t number) { push({number}); }

  void require_values(size_t count) const {
    if (stack_.size() < (marks_.empty() ? 0 : marks_.back()) + count) throw broken("runs out of values");
  }

  Value& top() const {
    require_values(1);
    return *stack_.back();
  }

  Value& pop() {
    Value& value = top();
    stack_.pop_back();
    return value;
  }

  Items pop(size_t count) {
    require_values(count);
    Items items(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  Items pop_to_mark() {
    if (marks_.empty()) throw broken("lacks a mark");
    Items items = pop(stack_.size() - marks_.back());
    marks_.pop_back();
    return items;
  }

  static const Value* nest(const Value& child, Value& parent) {
    parent.depth = std::max(parent.depth, child.depth + 1);
    if (parent.depth > kMaxNesting) throw beyond_limit("its values nest more than ", kMaxNesting, " deep");
    return &child;
  }

  Object& top_object() const {
    auto* object = std::get_if<Object>(&top().data);
    if (object == nullptr) throw broken("treats a plain value as an object");
    return *object;
  }

  Value& unnamed() {
    Value*& items = top_object().unnamed;
    if (items == nullptr) items = &arena_.emplace_back(Value{Sequence{}});
    return *items;
  }

  void append(const Items& items) {
    auto* sequence = std::get_if<Sequence>(&(top().is<Object>() ? unnamed() : top()).data);
    if (sequence == nullptr) throw broken("appends to what is not a list");
    for (const Value* item : items) sequence->items.push_back(nest(*item, top()));
  }

  void push_sequence(const Items& items) {
    push({Sequence{}});
    append(items);
  }

  void set_entry(const Value& key, const Value& value) {
    Entries& entries = top_object().entries;
    if (key.text().empty()) {
      append({&value});
    } else {
      entries[limit_length(key.text(), "a key")] = nest(value, top());
    }
  }

  void set_entries(const Items& keys_and_values) {
    if (keys_and_values.size() % 2 != 0) throw broken("has a key with no value");
    for (size_t i = 0; i < keys_and_values.size(); i += 2) set_entry(*keys_and_values[i], *keys_and_values[i + 1]);
  }

  /// Records a call. `call` holds the type, its arguments, and perhaps keyword arguments, which are dropped.
  void push_object(const Items& call) {
    push({Object{}});
    top_object().type = call[0];
    top_object().arguments = nest(*call[1], top());
    if (!top().made_by("collections", "OrderedDict")) return;
    for (const Value* pair : top().argument(0).items()) {  // Python 2 passes the entries to the constructor
      count_step();
      set_entry(pair->item(0), pair->item(1));
    }
  }

  void set_state(const Value& state) { top_object().state = nest(state, top()); }

  void push_name(const Items& parts) { push(name(parts[0]->text(), parts[1]->text())); }

  void push_global() {
    const std::string_view module = input_.take_line();
    push(name(module, input_.take_line()));
  }

  void push_persistent_id(const Value& id) {
    persistent_ids_.push_back(&id);
    push({PersistentId{&id}});
    nest(id, top());
  }

  void remember(size_t index) {
    if (index > max_steps_) throw broken("has an impossible memo index");
    if (index >= memo_.size()) memo_.resize(index + 1);
    if (std::exchange(memo_[index], &top()) == nullptr) ++remembered_;
  }

  void recall(size_t index) {
    if (index >= memo_.size() || memo_[index] == nullptr) throw broken("refers to a value that it never stored");
    stack_.push_back(memo_[index]);
  }

  ByteReader& input_;
  ValueArena& arena_;
  size_t max_steps_;
  size_t steps_;
  std::vector<Value*> stack_;
  std::vector<size_t> marks_;
  std::vector<Value*> memo_;
  size_t remembered_ = 0;
  Items persistent_ids_;
};

void Machine::execute(Opcode opcode) {
  using enum Opcode;
  // clang-format off
  switch (opcode) {
    case kProto:        input_.read<uint8_t>(); break;
    case kFrame:        input_.read<uint64_t>(); break;
    case kMark:         marks_.push_back(stack_.size()); break;
    case kPop:          pop(); break;
    case kPopMark:      pop_to_mark(); break;
    case kDup:          stack_.push_back(&top()); break;

    case kNone:         push({None{}}); break;
    case kTrue:         push_integer(1); break;
    case kFalse:        push_integer(0); break;
    case kUint8:        push_integer(input_.read<uint8_t>()); break;
    case kUint16:       push_integer(input_.read<uint16_t>()); break;
    case kInt32:        push_integer(input_.read<int32_t>()); break;
    case kDecimal:      push(decimal(limit_length(input_.take_line(), "a number"))); break;
    case kLong8:        push(twos_complement(input_.take_counted<uint8_t>())); break;
    case kLong32:       push(twos_complement(input_.take_counted<uint32_t>())); break;
    case kFloat:        push({std::bit_cast<double>(__builtin_bswap64(input_.read<uint64_t>()))}); break;

    case kText8:        push({Text{input_.take_counted<uint8_t>()}}); break;
    case kText32:       push({Text{input_.take_counted<uint32_t>()}}); break;
    case kText64:       push({Text{input_.take_counted<uint64_t>()}}); break;
    case kOldString8:
    case kBytes8:       push({Binary{input_.take_counted<uint8_t>()}}); break;
    case kOldString32:
    case kBytes32:      push({Binary{input_.take_counted<uint32_t>()}}); break;
    case kByteArray:
    case kBytes64:      push({Binary{input_.take_counted<uint64_t>()}}); break;

    case kEmptyTuple:
    case kEmptyList:
    case kEmptySet:     push({Sequence{}}); break;
    case kTuple1:       push_sequence(pop(1)); break;
    case kTuple2:       push_sequence(pop(2)); break;
    case kTuple3:       push_sequence(pop(3)); break;
    case kTuple:
    case kFrozenSet:    push_sequence(pop_to_mark()); break;
    case kAppend:       append(pop(1)); break;
    case kAppends:
    case kAddItems:     append(pop_to_mark()); break;

    case kEmptyDict:    push({Object{}}); break;
    case kSetItem:      set_entries(pop(2)); break;
    case kSetItems:     set_entries(pop_to_mark()); break;

    case kPut8:         remember(input_.read<uint8_t>()); break;
    case kPut32:        remember(input_.read<uint32_t>()); break;
    case kMemoize:      remember(remembered_); break;
    case kGet8:         recall(input_.read<uint8_t>()); break;
    case kGet32:        recall(input_.read<uint32_t>()); break;

    case kGlobal:       push_global(); break;
    case kStackGlobal:  push_name(pop(2)); break;
    case kReduce:
    case kNewObject:    push_object(pop(2)); break;
    case kNewObjectWithKeywords: push_object(pop(3)); break;
    case kBuild:        set_state(pop()); break;
    case kPersistentId: push_persistent_id(pop()); break;

    default:            throw broken("has an unknown instruction");
  }
  // clang-format on
}

}  // namespace

Pickle read_pickle(ByteReader& input, ValueArena& arena, size_t max_steps, size_t steps_before) {
  return Machine(input, arena, max_steps, steps_before).run();
}

}  // namespace gan::checkpoint
