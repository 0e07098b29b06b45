#include "engine/mir/body_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/mir/declarations.h"
#include "engine/mir/instr_reader.h"
#include "engine/mir/limits.h"
#include "engine/mir/printer.h"

namespace remir {
namespace {

// A dump spends more than this on each register, so its numbers stay below its size over this.
constexpr size_t kBytesPerRegister = 32;

class BodyReader {
 public:
  BodyReader(Function& function, LineShapes& shapes, std::string_view body)
      : function_(function),
        state_(function.state()),
        in_(state_.file, body.begin()),
        end_(body.end()),
        instrs_(function, in_, shapes) {
    const size_t lines = std::min(body.size() / (2 * kBytesPerRegister), limits::kInstrsPerFunction);
    state_.registers_by_number = state_.arena.array<Reg>(
        std::min(state_.source.size() / kBytesPerRegister, limits::kRegistersPerFunction) + 1);
    std::ranges::uninitialized_fill(state_.registers_by_number, Reg());
    state_.instrs_as_read.reserve(lines + 4);
    state_.registers.reserve(lines + 4);
    state_.journal.reserve(lines / 2);
  }

  void read_lines();
  void connect_blocks();
  void check_registers(std::vector<Diagnostic>& warnings);

 private:
  void read_item();
  void read_label(const char* start);
  void read_successors(const char* start);
  void read_live_ins(const char* start);
  void read_instr();
  void close_block() const;
  Block& block_numbered(int64_t number, std::string_view where) const;

  struct Edge {
    Block* from;
    uint32_t to;
    std::string_view where;
  };

  Function& function_;
  Function::State& state_;
  Scanner in_;
  const char* end_;
  InstrReader instrs_;
  BlockText* current_ = nullptr;
  const char* open_brace_ = nullptr;
  std::pmr::vector<Edge> listed_edges_{&state_.arena};
  std::pmr::vector<const Instr*> block_users_{&state_.arena};
};

void BodyReader::read_lines() {
  while (in_.at < end_) {
    in_.at = end_of_run(in_.at, [](Letters letters) { return letters == ' '; });
    in_.skip_space();
    if (*in_.at != '#') {
      for (; !in_.at_line_end(); in_.skip_space()) read_item();
    }
    in_.at = *in_.at == '\n' ? in_.at + 1 : next_line(in_.at, end_);
  }
  close_block();
}

void BodyReader::read_item() {
  const char* start = in_.at;
  if (in_.take("bb.")) {
    read_label(start);
  } else if (current_ == nullptr) {
    in_.expected("a block's label, such as 'bb.0:', before the first instruction");
  } else if (in_.take("successors:")) {
    read_successors(start);
  } else if (in_.take("liveins:")) {
    read_live_ins(start);
  } else if (in_.take('}')) {
    if (std::exchange(open_brace_, nullptr) == nullptr) in_.fail({start, 1}, "this brace closes no bundle");
  } else {
    read_instr();
  }
  current_->last_line = in_.since(start);
}

void BodyReader::close_block() const {
  if (open_brace_ != nullptr) in_.fail({open_brace_, 1}, "this bundle is never closed");
}

void BodyReader::read_label(const char* start) {
  close_block();
  if (state_.blocks.size() == limits::kBlocksPerFunction)
    in_.too_many({start, 3}, limits::kBlocksPerFunction, "blocks");
  const uint32_t number = in_.small_number();
  if (function_.block_numbered(number) != nullptr)
    in_.fail(in_.since(start), "there is a block with this number already");
  current_ = &state_.block_texts.emplace_back(&state_.arena);
  current_->first_instr = state_.instrs_as_read.size();
  Block& block = current_->block;
  block.number = number;
  block.index = state_.blocks.size();
  state_.blocks.push_back(&block);
  if (block.number != block.index) state_.misnumbered_blocks[number] = &block;

  if (in_.take('.')) *in_.at == '"' ? in_.name() : in_.word();
  in_.skip_space();
  if (*in_.at == '(') {
    Scanner attributes(state_.file, in_.at + 1);
    in_.brackets();
    do {
      attributes.skip_space();
      if (attributes.take("align ")) block.alignment = (attributes.skip_space(), attributes.small_number());
      attributes.balanced(true);
    } while (attributes.take(','));
  }
  block.label = in_.since(start);
  in_.expect(':');
  current_->last_heading = in_.since(start);
}

void BodyReader::read_successors(const char* start) {
  for (in_.skip_space(); !in_.at_line_end(); in_.skip_space()) {
    const char* reference = in_.at;
    if (!in_.take("%bb.")) in_.expected("a block such as %bb.1");
    const uint32_t number = in_.small_number();
    if (*in_.at == '.') in_.word();
    listed_edges_.push_back({&current_->block, number, in_.since(reference)});
    instrs_.count_operands_read(1);
    in_.skip_space();
    if (*in_.at == '(') in_.brackets();
    in_.skip_space();
    if (!in_.at_line_end()) in_.expect(',');
  }
  current_->successor_lines.push_back(current_->last_heading = in_.since(start));
}

void BodyReader::read_live_ins(const char* start) {
  for (in_.skip_space(); !in_.at_line_end(); in_.skip_space()) {
    LiveIn& live_in = current_->block.live_ins.emplace_back(LiveIn{instrs_.physical_register()});
    instrs_.count_operands_read(1);
    in_.skip_space();
    if (in_.take(':')) live_in.lane_mask = (in_.skip_space(), in_.word());
    in_.skip_space();
    if (!in_.at_line_end()) in_.expect(',');
  }
  current_->live_in_lines.push_back(in_.since(start));
}

void BodyReader::read_instr() {
  if (state_.instrs_as_read.size() == limits::kInstrsPerFunction)
    in_.too_many({in_.at, 1}, limits::kInstrsPerFunction, "instructions");
  Instr& instr = instrs_.read();
  instr.in_bundle = instr.bundled_with_previous = open_brace_ != nullptr;
  if (*in_.at == '{') {
    if (open_brace_ != nullptr) in_.fail({in_.at, 1}, "bundles do not nest");
    open_brace_ = in_.at++;
    instr.in_bundle = true;
  } else if (!in_.at_line_end() && *in_.at != '}') {
    in_.expected("the end of the line");
  }
  state_.link(instr, current_->block, nullptr);
  state_.instrs_as_read.push_back(&instr);
  instr.line = state_.instrs_as_read.size();
  ++current_->instr_count;
  if (instrs_.last_names_a_block()) block_users_.push_back(&instr);
}

Block& BodyReader::block_numbered(int64_t number, std::string_view where) const {
  Block* block = function_.block_numbered(number);
  if (block == nullptr) {
    const bool may_be_cut =
        !state_.header.ends_with_marker() && state_.source.end() == state_.file.text().end();
    in_.fail(where,
             fmt::format("there is no bb.{}{}", number, may_be_cut ? "; the file may be cut off" : ""));
  }
  return *block;
}

// Blocks are connected in their order, so an edge that is there already is its target's last.
void BodyReader::connect_blocks() {
  const auto connect = [](Block& from, Block& to) {
    if (!to.predecessors.empty() && to.predecessors.back() == &from) return;
    from.successors.push_back(&to);
    to.predecessors.push_back(&from);
  };
  auto edge = listed_edges_.begin();
  auto user = block_users_.begin();
  for (Block* block : state_.blocks) {
    const bool is_inferred = state_.block_texts[block->index].successor_lines.empty();
    for (; edge != listed_edges_.end() && edge->from == block; ++edge)
      connect(*block, block_numbered(edge->to, edge->where));
    for (; user != block_users_.end() && (*user)->block == block; ++user) {
      const Instr& instr = **user;
      for (const Operand& operand : instr.operands) {
        if (operand.kind != Operand::kBlock) continue;
        Block& target = block_numbered(operand.value, instr.source);
        if (is_inferred && !instr.is(Common::kPhi, Common::kGenericPhi)) connect(*block, target);
      }
    }
    if (is_inferred && block->index + 1 < state_.blocks.size() && falls_through(*block)) {
      connect(*block, *state_.blocks[block->index + 1]);
    }
  }
}

void BodyReader::check_registers(std::vector<Diagnostic>& warnings) {
  bool has_warned = false, has_read_list = false;
  for (uint32_t index = 0; index < state_.registers.size(); ++index) {
    const Reg reg = Reg::of_virtual(index);
    VirtualRegister& entry = state_[reg];
    if (entry.kind.name == 0 && !std::exchange(has_read_list, true)) read_declared_classes(function_);
    if (entry.kind.name == 0 && entry.kind.type.text != 0) entry.kind.name = function_.intern("_");
    entry.kind_as_read = entry.kind;
    const bool is_defined = entry.defs.size() != 0;
    if (entry.kind.name == 0) {
      const Instr& first = *(is_defined                ? entry.defs
                             : entry.users.size() != 0 ? entry.users
                                                       : entry.debug_users)
                                .front();
      in_.fail(place_of(first, function_.register_name(reg)),
               fmt::format("{} has no class{}", function_.register_name(reg),
                           is_defined ? "" : " and is never defined"));
    }
    if (is_defined || has_warned || entry.users.size() == 0) continue;
    const Instr& user = *entry.users.front();
    has_warned = std::ranges::any_of(
        user.operands, [&](const Operand& use) { return use.reg == reg && !use.has(Operand::kUndef); });
    if (has_warned) {
      warnings.emplace_back(Severity::kWarning, state_.file, place_of(user, function_.register_name(reg)),
                            fmt::format("{} is read but never defined", function_.register_name(reg)));
    }
  }
}

}  // namespace

bool falls_through(const Block& block) {
  const Instr* last = block.last;
  while (last != nullptr && last->is_debug) last = last->previous;
  while (last != nullptr && last->bundled_with_previous && !last->is(kBarrier)) last = last->previous;
  return last == nullptr || !last->is(kBarrier);
}

// A whole dump ends with `...`, but files written by hand often do not, so this is only a suspicion.
std::optional<Diagnostic> suspect_cut_off(const Function& function, Severity severity) {
  if (function.state().header.ends_with_marker() || function.source().end() != function.file().text().end())
    return std::nullopt;
  const Instr* last = function.blocks().empty() ? nullptr : function.blocks().back()->last;
  if (last != nullptr && (function.subtarget().target == nullptr || last->is(kTerminator | kBarrier)))
    return std::nullopt;
  const std::string_view source = trim(function.source());
  return Diagnostic(
      severity, function.file(), source.substr(source.size()),
      fmt::format("'{}' has no {} and no closing '...'; the file may be cut off", function.name(),
                  function.blocks().empty() ? "body" : "final branch or return"));
}

void read_body(Function& function, LineShapes& shapes, std::vector<Diagnostic>& warnings) {
  const std::optional<YamlNode> node = function.state().header.find("body");
  if (!node) return;
  const std::string_view style = node->scalar();
  if (style.empty() || style == "''" || style == "\"\"") return;
  if (style[0] != '|') node->fail(style, "expected '|' after 'body:'");
  BodyReader reader(function, shapes, {next_line(style.begin(), node->text().end()), node->text().end()});
  reader.read_lines();
  reader.connect_blocks();
  reader.check_registers(warnings);
}

}  // namespace remir
