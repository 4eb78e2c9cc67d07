#include "tilewright/build.h"

#include "support/lists.h"
#include "support/names.h"

namespace tilewright::build {

struct Spelling {
  static Value of(std::string text) { return Value(std::move(text)); }
};

namespace {

// What is no name becomes a string, which the parser refuses wherever it stands.
std::string word(std::string name) {
  if (!name.empty() && starts_identifier(name.front()) &&
      std::ranges::all_of(name, continues_identifier))
    return name;
  std::ranges::replace_if(name, [](unsigned char byte) { return byte <= ' ' || byte == '"'; }, '?');
  return '"' + name + '"';
}

std::string listed(const Values& values) {
  return joined(mapped(values, &Value::text));
}

std::string declaration(const std::string& name, Type type, const Values& shape,
                        const Kernel::Strides& strides) {
  std::string text = fmt::format("{}: {}[{}]", word(name), type.name(), listed(shape));
  if (!strides) return text;
  return text + (strides->empty() ? " strided" : " strided[" + listed(*strides) + "]");
}

// The language limits the length of a line.
std::string wrapped(std::string line) {
  constexpr size_t kWidth = 200;
  for (size_t at = line.find(' ', kWidth); at != std::string::npos;
       at = line.find(' ', at + kWidth))
    line[at] = '\n';
  return line + "\n";
}

}  // namespace

Value::Value(double number) : text_(fmt::format("{}", number)) {
  if (text_.find_first_not_of("-0123456789") == std::string::npos) text_ += ".0";
}

Value Value::name(const std::string& name) {
  return Value(word(name));
}

Value Value::at(const Values& subscripts) const {
  return Value(text_ + "[" + listed(subscripts) + "]");
}

Value Value::join(const char* symbol, const Value& right) const {
  return Value(fmt::format("({} {} {})", text_, symbol, right.text_));
}

Value call(const std::string& function, const Values& arguments) {
  return Spelling::of(word(function) + "(" + listed(arguments) + ")");
}

Value with(const std::string& keyword, const Value& value) {
  return Spelling::of(word(keyword) + " = " + value.text());
}

Value with_list(const std::string& keyword, const Values& values) {
  return Spelling::of(word(keyword) + " = [" + listed(values) + "]");
}

Value reduce(const std::string& reduction, const Values& iterators, const Value& value) {
  return Spelling::of(fmt::format("({} {})", call(reduction, iterators).text(), value.text()));
}

Kernel::Kernel(const std::string& name) : name_(word(name)) {}

Value Kernel::scalar(const std::string& name, Type type) {
  arguments_.push_back(word(name) + ": " + type.name());
  return Value::name(name);
}

Value Kernel::index(const std::string& name) {
  arguments_.push_back(word(name) + ": index");
  return Value::name(name);
}

Value Kernel::input(const std::string& name, Type type, const Values& shape,
                    const Strides& strides) {
  arguments_.push_back(declaration(name, type, shape, strides));
  return Value::name(name);
}

Value Kernel::output(const std::string& name, Type type, const Values& shape,
                     const Strides& strides) {
  results_.push_back(declaration(name, type, shape, strides));
  return Value::name(name);
}

Value Kernel::inout(const std::string& name, Type type, const Values& shape,
                    const Strides& strides) {
  results_.push_back("inout " + declaration(name, type, shape, strides));
  return Value::name(name);
}

Value Kernel::temporary(const std::string& name, Type type, const Values& shape) {
  statements_.push_back("let " + declaration(name, type, shape, {}));
  return Value::name(name);
}

Value Kernel::let(const std::string& name, const Value& op) {
  return let_all({name}, op).front();
}

Values Kernel::let_all(const Names& names, const Value& op) {
  Values results = mapped(names, Value::name);
  statements_.push_back(fmt::format("let ({}) = {}", listed(results), op.text()));
  return results;
}

void Kernel::define(const Value& target, const Value& value) {
  statements_.push_back(target.text() + " = " + value.text());
}

void Kernel::define_all(const Values& targets, const Values& values) {
  statements_.push_back(listed(targets) + " = " + listed(values));
}

void Kernel::add(const Value& target, const Value& value) {
  statements_.push_back(target.text() + " += " + value.text());
}

std::string Kernel::text() const {
  std::string text =
      wrapped(fmt::format("kernel {}({}) -> ({}) {{", name_, joined(arguments_), joined(results_)));
  for (const std::string& statement : statements_) text += wrapped("  " + statement + ";");
  return text + "}\n";
}

Result<Program> Kernel::program(const Options& options) const {
  return Program::parse(text(), options);
}

}  // namespace tilewright::build
