#pragma once

#include <iterator>
#include <optional>
#include <vector>

#include "dsl/expr/check.h"
#include "engine/builtins/builtins.h"

// Checked calls of the built-ins.
namespace remir {

Typed builtin(BuiltinId id, std::vector<Expr> arguments = {});
// A list in braces comes here, where its items can be moved.
template <size_t kCount>
Typed builtin(BuiltinId id, Expr (&&arguments)[kCount]) {
  return builtin(
      id, std::vector<Expr>(std::make_move_iterator(arguments), std::make_move_iterator(arguments + kCount)));
}
// With what follows from the role of `subject`.
Typed ask(BuiltinId id, Typed subject, std::vector<Expr> others = {});

// A call as a rule spells it; empty if no built-in is spelled so. `scope` gives the slots. Throws InputError.
std::optional<Typed> call_spelled(const Place& place, std::string_view name, std::vector<Typed>& arguments,
                                  Scope& scope);
// Throws InputError.
void require_argument(const Place& call, const Typed& argument, Type wanted);

Expr word_expr(std::string_view text);
Expr number_expr(int64_t number);
Expr bool_expr(bool value);
Expr list_expr(std::vector<Typed> items);
// The word that the parts make together.
Expr joined_expr(std::vector<Typed> parts);

}  // namespace remir
