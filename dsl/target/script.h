#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dsl/syntax/node.h"
#include "engine/base/diagnostic.h"

namespace remir::describe {

using Terms = std::span<const Node>;

// `name` of both `name` and `name(a, b)`.
const std::string& head(const Node& term);
// `a, b` of `name(a, b)`.
Terms arguments(const Node& term);

// `keyword words...`, then `: properties` or `= value`, then `{ body }`.
class Statement {
 public:
  explicit Statement(const Node& node) : node_(&node) {}

  const Node& node() const { return *node_; }
  const std::string& keyword() const { return head(terms()[0]); }
  Terms terms() const { return (*node_)[0].children; }
  Terms after_keyword() const { return terms().subspan(1); }
  bool has_properties() const { return node_->find(Syntax::kProperties) != nullptr; }
  Terms properties() const { return part(Syntax::kProperties); }
  bool has_value() const { return node_->find(Syntax::kValue) != nullptr; }
  Terms value() const { return part(Syntax::kValue); }
  std::vector<Statement> body() const;

 private:
  Terms part(Syntax kind) const;

  const Node* node_;
};

// The statements of all the files of one target, in order.
class Script {
 public:
  // Throws InputError. The files outlive it.
  explicit Script(std::span<const SourceFile* const> files);

  std::vector<Statement> all(std::string_view keyword, std::string_view or_else = {}) const;

  Diagnostic error(const Node& where, std::string message) const;
  [[noreturn]] void fail(const Node& where, std::string message) const;
  // `terms`, which must be `count` many. `where` stands for them in the message.
  Terms exactly(size_t count, Terms terms, const Node& where) const;
  Terms words(size_t count, const Statement& statement) const;
  Terms arguments_of(size_t count, const Node& term) const;
  int64_t number(const Node& term) const;

 private:
  std::vector<const SourceFile*> files_;
  std::vector<Node> statements_;
};

bool is_number(const Node& term);

}  // namespace remir::describe
