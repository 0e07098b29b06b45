#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dsl/ir/constraints.h"
#include "dsl/syntax/node.h"
#include "engine/base/diagnostic.h"
#include "engine/expr/expr.h"
#include "engine/expr/lasting.h"

namespace remir {

// The last four are handles, which only a host can look into.
enum class Type : uint8_t { kAny, kBool, kNumber, kWord, kValue, kInstr, kMemory, kList };

// "a number", "a condition".
std::string_view type_name(Type type);

struct Typed {
  Expr expr;
  Type type = Type::kAny;
  Inference inferred;  // only rules have any
};

// An kFn node and its file.
struct FunctionDefinition {
  const SourceFile* file;
  const Node* node;
};
using Functions = std::map<std::string, FunctionDefinition, std::less<>>;

// A node in its file.
struct Place {
  const SourceFile& file;
  const Node& node;

  [[noreturn]] void fail(std::string message) const {
    throw InputError(file, node.source, std::move(message));
  }
};

// The names that a language adds to expressions. An `fn`'s body sees them too.
class Scope {
 public:
  virtual ~Scope() = default;
  // `x`, `%x`, `$scc`, or `mode.ieee` if `mode` is no variable.
  virtual std::optional<Typed> variable(const Place& place, std::string_view name) = 0;
  // `f(a)`, `mode.denormals(a)`; `x.size` comes as ".size" of x. It is asked after the `fn`s and before the
  // primitives, and may move from `arguments` if it answers.
  virtual std::optional<Typed> call(const Place& place, std::string_view name,
                                    std::vector<Typed>& arguments) = 0;
  virtual uint32_t new_slot() = 0;
  // For suggestions.
  virtual std::vector<std::string_view> names() const { return {}; }
  // Sees what stands where a condition must, and may make one of it.
  virtual void to_condition(Typed& /*value*/) {}
  // Sees every `==` and `!=`, and may put another test of equality in its place.
  virtual std::optional<Typed> equality(const Place& /*place*/, Typed& /*left*/, Typed& /*right*/) {
    return {};
  }
};

// Calls of `functions` are inlined, so one may call itself if constants end the recursion. What is constant
// is folded, and the branch that a constant condition rules out is not checked. A name without arguments may
// also be an `fn` without parameters, and `f32` and its like are words. Throws InputError.
Typed check_expr(const SourceFile& file, const Node& node, Scope& scope, const Functions& functions);

// The same for a call of one of `functions`.
Typed check_call(const FunctionDefinition& function, std::vector<Typed> arguments, Scope& scope,
                 const Functions& functions);

// Throws InputError unless `actual` is of that type; kAny suits every type.
void require_type(const Place& place, const Typed& actual, Type wanted);

Typed constant_expr(Value value);
Typed variable_expr(uint32_t slot, Type type, Inference inferred = {});
// Folded if the arguments are constant.
Expr primitive_expr(std::string_view name, std::vector<Expr> arguments);

}  // namespace remir
