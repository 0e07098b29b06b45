#include "dsl/rules/builtin_calls.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "dsl/syntax/expression.h"

namespace remir {
namespace {

Type letter_type(char letter) {
  const char lower = letter == 'x' ? 'v' : letter == 'k' ? 'a' : static_cast<char>(letter | 0x20);
  return static_cast<Type>(std::string_view("abnwviml").find(lower));
}

BuiltinId id_of(const Builtin& declared) { return static_cast<BuiltinId>(&declared - all_builtins().data()); }

Typed checked_call(const Builtin& declared, std::vector<Typed>& arguments) {
  if (arguments.empty()) return builtin(id_of(declared));
  std::vector<Expr> others;
  for (Typed& argument : std::span(arguments).subspan(1)) others.push_back(std::move(argument.expr));
  const Type first = arguments[0].type;
  Typed result = ask(id_of(declared), std::move(arguments[0]), std::move(others));
  if (declared.signature.front() == 'a' && declared.signature.back() == 'a') result.type = first;
  return result;
}

// The definitions of the DERIVED built-ins. They see every built-in by its own name, and nothing of a rule.
class Prelude : public Scope {
 public:
  explicit Prelude(Scope& caller) : caller_(caller) {}

  Typed expand(const Builtin& derived, std::vector<Typed>& arguments) {
    const Functions& functions = parsed().functions;
    Typed body = check_call(functions.find(derived.name)->second, std::move(arguments), *this, functions);
    forget_places(body.expr);
    Typed call = builtin(id_of(derived), {std::move(body.expr)});
    call.inferred = std::move(body.inferred);
    return call;
  }

  std::optional<Typed> variable(const Place& /*place*/, std::string_view /*name*/) override { return {}; }
  std::optional<Typed> call(const Place& /*place*/, std::string_view name,
                            std::vector<Typed>& arguments) override {
    const auto found = std::ranges::find(all_builtins(), name, &Builtin::name);
    return found == all_builtins().end() ? std::nullopt : std::optional(checked_call(*found, arguments));
  }
  uint32_t new_slot() override { return caller_.new_slot(); }

 private:
  struct Parsed {
    Parsed() {
      std::vector<Diagnostic> errors;
      items = syntax::parse_items(file, syntax::function, errors);
      if (!errors.empty()) throw InputError(std::move(errors));
      for (const Node& item : items) functions[item[0].text] = {&file, &item};
    }
    static std::string text() {
      std::string all;
      for (const Builtin& each : all_builtins()) all += each.definition;
      return all;
    }

    SourceFile file{"<prelude>", text()};
    std::vector<Node> items;
    Functions functions;
  };

  static const Parsed& parsed() {
    static const Parsed once;
    return once;
  }

  // A message shows the call that the user wrote.
  static void forget_places(Expr& expr) {
    if (parsed().file.contains(expr.source.begin())) expr.source = {};
    for (Expr& argument : expr.arguments) forget_places(argument);
  }

  Scope& caller_;
};

}  // namespace

Typed builtin(BuiltinId id, std::vector<Expr> arguments) {
  const Builtin& declared = builtin_of(id);
  return {{.kind = Expr::kHostCall,
           .slot = static_cast<uint32_t>(id),
           .name = declared.name,
           .arguments = std::move(arguments)},
          letter_type(declared.signature.back())};
}

Typed ask(BuiltinId id, Typed subject, std::vector<Expr> others) {
  Inference inferred = infer_call(id, subject.inferred.role, others.empty() ? Value() : others[0].constant);
  others.insert(others.begin(), std::move(subject.expr));
  Typed call = builtin(id, std::move(others));
  call.inferred = std::move(inferred);
  return call;
}

void require_argument(const Place& call, const Typed& argument, Type wanted) {
  const std::string_view source = argument.expr.source;
  require_type({call.file, Node{.source = call.file.contains(source.begin()) ? source : call.node.source}},
               argument, wanted);
}

std::optional<Typed> call_spelled(const Place& place, std::string_view name, std::vector<Typed>& arguments,
                                  Scope& scope) {
  const Builtin* other_arity = nullptr;
  for (const Builtin& candidate : all_builtins()) {
    if (candidate.form.size() < name.size() || candidate.spelling() != name) continue;
    other_arity = &candidate;
    if (candidate.signature.size() != arguments.size() + 1) continue;
    // Of a number it is the primitive.
    if (id_of(candidate) == BuiltinId::value_width && arguments[0].type != Type::kValue) return std::nullopt;
    if (candidate.view == Builtin::kOfOpcode && candidate.signature == "ib" &&
        arguments[0].type != Type::kInstr)
      return std::nullopt;
    for (size_t index = 0; index < arguments.size(); ++index)
      require_argument(place, arguments[index], letter_type(candidate.signature[index]));
    return candidate.view == Builtin::kDerived ? Prelude(scope).expand(candidate, arguments)
                                               : checked_call(candidate, arguments);
  }
  if (other_arity == nullptr) return std::nullopt;
  const size_t wanted = other_arity->signature.size() - (name.starts_with('.') ? 2 : 1);
  place.fail(fmt::format("'{}' takes {} argument{}", name, wanted, wanted == 1 ? "" : "s"));
}

Expr word_expr(std::string_view text) { return {.constant = Value::word(lasting(text))}; }
Expr number_expr(int64_t number) { return {.constant = Value::integer(number)}; }
Expr bool_expr(bool value) { return {.constant = Value::boolean(value)}; }

Expr list_expr(std::vector<Typed> items) {
  Expr list = builtin(BuiltinId::empty_list).expr;
  for (Typed& item : items) list = builtin(BuiltinId::push, {std::move(list), std::move(item.expr)}).expr;
  return list;
}

Expr joined_expr(std::vector<Typed> parts) {
  Expr word = word_expr("");
  for (Typed& part : parts) {
    const bool starts = &part == parts.data() && part.type == Type::kWord;
    word = starts ? std::move(part.expr)
                  : builtin(BuiltinId::join, {std::move(word), std::move(part.expr)}).expr;
  }
  return word;
}

}  // namespace remir
