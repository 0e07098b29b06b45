#include "dsl/authoring/explain/excerpt.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "dsl/authoring/suite/expectation.h"
#include "engine/base/text.h"
#include "engine/mir/printer.h"
#include "engine/mir/target_hooks.h"

namespace remir {
namespace {

constexpr int kDeepestProducer = 6;
constexpr size_t kMostInstrs = 250;
constexpr int kNeighbours = 100;

struct InOrder {
  bool operator()(const Instr* first, const Instr* second) const {
    return std::pair(first->block->index, first->order) < std::pair(second->block->index, second->order);
  }
};
using Instrs = std::set<const Instr*, InOrder>;

// An excerpt is one block.
void add(Instrs& instrs, const Instr* instr) {
  if (instr != nullptr && !instr->is(kPhi | kBranch) && !instr->is_debug && instrs.size() < kMostInstrs)
    instrs.insert(instr);
}

const Instr* writer_of(const Function& function, const Instr& reader, Reg reg) {
  if (reg.is_virtual()) return function.only_def(reg);
  const auto writes = [&](const Operand& operand) {
    return operand.is_def() && operand.is_physical() &&
           function.description().overlap(operand.reg.id, reg.id);
  };
  const Instr* instr = reader.previous;
  for (int steps = 0; instr != nullptr && steps < kNeighbours; ++steps, instr = instr->previous) {
    if (std::ranges::any_of(instr->operands, writes)) return instr;
  }
  return nullptr;
}

void add_producers(const Function& function, Instrs& instrs) {
  for (const Instr* reader : Instrs(instrs)) {
    for (const Operand& operand : reader->operands) {
      if (operand.is_use() && (operand.is_virtual() || operand.is_physical()))
        add(instrs, writer_of(function, *reader, operand.reg));
    }
  }
}

void add_users(const Function& function, Instrs& instrs) {
  for (const Instr* writer : Instrs(instrs)) {
    for (const Operand& operand : writer->operands) {
      if (!operand.is_def() || !operand.is_virtual()) continue;
      const std::vector<Instr*> users = function.users(operand.reg);
      for (size_t index = 0; index < std::min<size_t>(users.size(), 3); ++index) add(instrs, users[index]);
    }
  }
}

void add_neighbours(const Instr& root, Instrs& instrs) {
  for (const auto side : {&Instr::previous, &Instr::next}) {
    const Instr* instr = root.*side;
    for (int steps = 0; instr != nullptr && steps < kNeighbours; ++steps, instr = instr->*side)
      add(instrs, instr);
  }
}

std::string document_of(const Function& function) {
  std::string document;
  print_function(function, false, document);
  return document;
}

std::vector<std::string> header_of(const Function& function) {
  std::vector<std::string> entries;
  const std::string document = document_of(function);
  for (const char *at = document.data(), *end = at + document.size(); at < end;) {
    const std::string_view entry(at, next_unindented_line(at, end));
    at = entry.end();
    const std::string_view key = entry.substr(0, entry.find(':'));
    if (key == "body") break;
    if (key != "name" && key != "registers" && key.find_first_of("#\n") == std::string_view::npos)
      entries.emplace_back(entry);
  }
  return entries;
}

std::vector<std::pair<std::string, std::string>> mode_of(const Function& function) {
  std::vector<std::pair<std::string, std::string>> settings;
  for (const ModeField& field : function.description().mode_fields) {
    if (const auto value = mode_on_entry(function, field))
      settings.emplace_back(field.key.view(), *value ? "true" : "false");
  }
  return settings;
}

// Without what only the IR block gives a meaning.
std::string line_of_instr(const Function& function, Instr instr) {
  instr.is_from_source = false;
  instr.annotations = instr.debug_number = instr.debug_location = {};
  if (instr.is(kMayRaiseFpException) && function.attribute("no-signed-zeros-fp-math") == "true")
    instr.flags |= kNoSignedZeros;
  return print_instr(function, instr) + '\n';
}

std::string undefined(const Function& function, Reg reg) {
  const RegisterKind& kind = function.kind(reg);
  const std::string type = kind.type.text == 0 ? "" : fmt::format("({})", function.text(kind.type.text));
  return fmt::format("{}:{}{} = {}IMPLICIT_DEF\n", function.register_name(reg), function.text(kind.name),
                     type, type.empty() ? "" : "G_");
}

std::string body_of(const Function& function, const Excerpt& excerpt, const Instr& root) {
  std::set<uint32_t> defined;
  std::string inputs, lines;
  for (const Instr* instr : excerpt.instrs) {
    for (const Operand& operand : instr->operands) {
      if (operand.is_virtual() && operand.is_def()) defined.insert(operand.reg.id);
    }
  }
  for (const Instr* instr : excerpt.instrs) {
    for (const Operand& operand : instr->operands) {
      if (operand.is_virtual() && defined.insert(operand.reg.id).second)
        inputs += undefined(function, operand.reg);
    }
    lines += line_of_instr(function, *instr);
  }
  for (const Operand& result : root.operands) {
    if (excerpt.reads_results && result.is_def() && !result.has(Operand::kDead))
      lines += fmt::format("FAKE_USE {}\n", function.register_name(result.reg));
  }
  return inputs + lines;
}

}  // namespace

std::string Excerpt::text(const Function& function, const Instr& root) const {
  if (header.empty() && !instrs.empty()) return body_of(function, *this, root);
  std::string document;
  for (const std::string& entry : header) document += entry;
  if (!instrs.empty())
    return document + "body: |\n  bb.0:\n" + with_margin(body_of(function, *this, root), "    ");
  const std::string whole = document_of(function);
  const size_t body = whole.find("\nbody:") + 1;
  return document + std::string(trim(whole.substr(body, whole.find("\n...", body) - body))) + '\n';
}

std::vector<Excerpt> excerpts_around(const Function& function, const Instr& root) {
  const auto mode = mode_of(function);
  const std::vector<std::string> header = header_of(function);
  std::vector<Instrs> sets{{&root}};
  for (int depth = 0; depth < kDeepestProducer; ++depth)
    add_producers(function, sets.emplace_back(Instrs(sets.back())));
  for (const size_t depth : {0, 1, 3}) add_users(function, sets.emplace_back(Instrs(sets[depth])));
  add_neighbours(root, sets.emplace_back(Instrs(sets.back())));
  std::vector<Excerpt> excerpts;
  for (const std::vector<std::string>& entries : {std::vector<std::string>(), header}) {
    for (const Instrs& set : sets) {
      for (const bool reads_results : {true, false})
        excerpts.push_back({{set.begin(), set.end()}, entries, mode, reads_results});
    }
  }
  excerpts.push_back({.header = header, .mode = mode});
  return excerpts;
}

}  // namespace remir
