#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dsl/prove/symbolic/scene.h"

namespace remir::prove {

// A jump, an event, a run of stores, or whatever else an uninterpreted instruction does.
struct Effect {
  std::string what;
  Term guard;
  std::vector<Term> values;
};

// A load or a store.
struct Access {
  const Line* line;
  bool is_new;  // no matched instruction makes it
  std::string space;
  unsigned address_bits;
  Term address;  // widened to 64 bits
  Term value;    // of a load, a stand-in until Memory knows which bytes it reads
  Term guard;
};

// What a register holds.
struct Content {
  std::vector<Term> pieces;  // from the lowest bit
  unsigned bits = 0;         // those that mean something
  Term lanes = nullptr;      // of a lane mask, the bits that this lane answers for
  Term own_bit = nullptr;    // of a lane mask
  bool clears_inactive_lanes = false;
  std::vector<bool> filled_by_parts;  // for each 16 bits
};

// Runs instructions in one lane: the matched ones before the rewrite, the drafts after it, or the matched
// ones whose results the drafts read.
class Side {
 public:
  enum Role : uint8_t { kBefore, kAfter, kKept };

  // `kept` is null for that side itself.
  Side(Scene& scene, Role role, Side* kept) : s_(scene), g_(scene.graph), role_(role), kept_(kept) {}

  void run(Line& line);
  Term read(Datum& datum, unsigned low, unsigned width);
  // Null if nothing that ran wrote it.
  const Content* written(Datum& datum) const;
  const Content* written(PhysRegId reg) const;
  Term lane();
  // The value of the meaning with this quoted name. `caller` names the bits that it leaves open.
  Term by_convention(const std::string& name, const std::string& caller, const std::vector<Datum*>& operands);

  std::vector<Effect> effects;
  std::vector<Access> loads, stores;
  std::vector<Term> choices;                       // the bits that the instructions leave open
  std::vector<std::pair<Term, std::string>> gaps;  // conditions under which a meaning has no answer, and why
  std::vector<PhysRegId> implicit_results;         // of the line that ran last
  std::set<const Line*> scalar_lines;              // those that ran once for the wave
  bool has_lanes = false;

 private:
  // One application of a meaning.
  struct Application {
    Line& line;
    const Meaning* meaning = nullptr;
    unsigned part = 0;
    Term raw_result = nullptr;  // of an uninterpreted instruction, before its output modifiers
    Term* answer = nullptr;     // if set, it gets the value in place of the result
  };
  // What the steps of an application have written, piece by piece.
  using Writes = std::vector<std::pair<Port, std::vector<Term>>>;

  // side.cc
  Datum& datum_at(Line& line, const Port& port);
  bool is_wide_truth(Datum& datum);
  Term read_register(Datum& datum, unsigned low, unsigned width);
  void write(Datum& datum, std::vector<Term> pieces, bool fills_storage = false);
  void write_part(Datum& part, const std::vector<Term>& pieces);
  void write_lane_bit(Datum& datum, Term bit);
  Term lane_bit(Datum& datum);
  Term choice(const Line& line, unsigned width);
  std::vector<Term> read_all(Datum& datum, unsigned low, unsigned bits);

  // side_meanings.cc
  const Meaning* meaning_of(Line& line, std::string_view intrinsic);
  std::optional<Value> known(Line& line, const Port& port, bool is_uninterpreted);
  unsigned part_size(Line& line, int operand, Meaning::Split split);
  Term input(const Application& at, const Port& port);
  Term host_call(const Application& at, const Expr& call, const std::vector<Term>& arguments);
  Term read_lane(Datum& datum, Term lane, unsigned width);
  Access access(const Application& at, Term space, Term address, Term guard);
  unsigned count_parts(const Application& at);
  void take_step(const Application& at, const MeaningStep& step, Term guard, const std::vector<Term>& values,
                 Writes& writes);
  void commit(Line& line, Writes& writes);
  void apply(Application at);
  void note_unread_flags(Line& line);
  bool run_meaning(Line& line);

  // side_moves.cc
  bool run_move(Line& line);
  void copy(Line& line);
  void copy_to_mask(Datum& to, Datum& from);
  void sequence(Line& line);
  void move_field(Line& line);
  void guess_types(Line& line);
  void check_types(Line& line);

  // side_uninterpreted.cc
  void run_uninterpreted(Line& line);
  bool run_reencoded(Line& line);
  std::vector<Term> source_arguments(Line& line, int index);
  std::vector<Term> operation_arguments(Line& line, Line& matched, Line& edit);
  void write_unknown(Datum& datum, const std::string& name, const std::vector<Term>& arguments);

  Scene& s_;
  TermGraph& g_;
  Role role_;
  Side* kept_;
  std::set<const Line*> done_;
  size_t earlier_stores_ = 0;  // how many came before the instruction in hand
  std::vector<int> asked_;     // the operands whose numbers the last meaning wanted
  std::map<const Datum*, Content> contents_;
  std::vector<std::pair<PhysRegId, Content>> registers_;  // in the order of writing
};

}  // namespace remir::prove
