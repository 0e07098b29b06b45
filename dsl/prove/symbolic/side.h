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
  bool is_hint = false;
};

// Thrown where it is not enough to follow an active lane.
struct NeedsAnyLane {};

// A load or a store.
struct Access {
  const Line* line;
  bool is_new;  // no matched instruction makes it
  std::string space;
  unsigned address_bits;
  Term address;  // widened to 64 bits
  Term value;    // of a load, a stand-in until Memory knows which bytes it reads
  Term guard;
  bool is_cell = false;  // of a register, which always exists
};

// What a register holds.
struct Content {
  std::vector<Term> pieces;  // from the lowest bit
  unsigned bits = 0;         // those that mean something
  Term lanes = nullptr;      // of a lane mask, the bits that this lane answers for
  Term own_bit = nullptr;    // of a lane mask
  bool clears_inactive_lanes = false;
  bool is_clobber = false;
  std::vector<bool> filled_by_parts;  // for each 16 bits
};

// Whether a step besides a refusal needs that operand.
bool depends_on(const Meaning& meaning, int operand);

// Runs instructions in one lane: the matched ones before the rewrite, the drafts after it, or the matched
// ones whose results the drafts read.
class Side {
 public:
  enum Role : uint8_t { kBefore, kAfter, kKept };
  static constexpr unsigned kCellBits = 32;

  // `kept` is null for that side itself.
  Side(Scene& scene, Role role, Side* kept) : s_(scene), g_(scene.graph), role_(role), kept_(kept) {}

  void run(Line& line);
  Term read(Datum& datum, unsigned low, unsigned width);
  // Null if nothing that ran wrote it.
  const Content* written(Datum& datum) const;
  const Content* written(PhysRegId reg) const;
  Term lane();
  // That the register now holds what it held at the root.
  Term is_restored(Datum& datum);
  // The value of the meaning with this quoted name. `caller` names the bits that it leaves open.
  Term by_convention(const std::string& name, const std::string& caller, const std::vector<Datum*>& operands);

  std::vector<Effect> effects;
  std::vector<Access> loads, stores;
  std::vector<Term> choices;                       // the bits that the instructions leave open
  std::vector<std::pair<Term, std::string>> gaps;  // conditions under which a meaning has no answer, and why
  std::vector<PhysRegId> implicit_results;         // of the line that ran last
  std::set<const Line*> scalar_lines;              // those that ran once for the wave
  std::set<std::string_view> marks;                // the hints by which a quoted meaning describes its answer
  bool has_lanes = false;

 private:
  // What an operation sees, by the events of quoted meanings.
  using Views = std::map<std::string_view, std::vector<Term>>;
  // The quoted meanings that stand between an opcode's operands and its operation.
  struct Encoding {
    std::vector<const Meaning*> views;
    const Meaning* result = nullptr;
    std::set<std::string_view> covered;  // the operands that count only through these
  };
  // One application of a meaning.
  struct Application {
    Line& line;
    const Meaning* meaning = nullptr;
    unsigned part = 0;
    Term raw_result = nullptr;  // of an uninterpreted instruction, before its output modifiers
    Term* answer = nullptr;     // if set, it gets the value in place of the result
    Views* views = nullptr;     // if set, it gets the events
    Term runs = nullptr;        // whether it does, in the lane that the proof follows
  };
  // What the steps of an application have written, piece by piece.
  using Writes = std::vector<std::pair<Port, std::vector<Term>>>;

  // side.cc
  void run_once(Line& line);
  Datum& datum_at(Line& line, const Port& port);
  bool is_wide_truth(Datum& datum);
  Term read_register(Datum& datum, unsigned low, unsigned width);
  void record(const Datum& datum, Content content);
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
  Term load(const Line& line, Access access, unsigned bits);
  void store(Access access, Term bits);
  void note(const Application& at, std::string_view word, Term guard, std::span<const Term> values);
  Access access(const Application& at, Term space, Term address, Term guard);
  unsigned count_parts(const Application& at);
  void take_step(const Application& at, const MeaningStep& step, Term guard, const std::vector<Term>& values,
                 Writes& writes);
  void commit(const Application& at, Writes& writes);
  void apply(Application at);
  void note_unread_flags(Line& line);
  void assume(Line& line, const std::string& convention);
  const Meaning* own_meaning(Line& line);
  bool run_meaning(Line& line);

  // side_lanes.cc
  const Content* new_lane_mask();
  Term runs_in_lane(const Meaning& meaning);
  void keep_other_lanes(Datum& datum, Term runs, std::vector<Term>& pieces);
  Term lane_number(Term index);
  Term with_one_lane(Line& line, const MeaningStep& step, const std::vector<Term>& values);
  void ask_for_more_lanes(const Application& at);
  Datum* uniform_source(Datum& datum);
  Term read_lane(Datum& datum, Term lane, unsigned start, unsigned width);

  // side_cells.cc
  Term read_at(Line& line, Datum& datum, Term offset, unsigned width);
  Access cell_access(Term address);
  Term load_cell(Term address);
  Term read_cell(Datum& datum);
  void write_cell(Datum& datum, Term value);
  Term relative_cell(Datum& datum);
  std::vector<Datum*> virtual_among(std::vector<Datum*> listed);
  Term listed_cell(Term address, const std::vector<Datum*>& listed);
  Term listed_item(Term address, const std::vector<Term>& items);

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
  std::vector<Term> source_arguments(Line& line, int index);
  void write_unknown(Datum& datum, const std::string& name, const std::vector<Term>& arguments);
  void require_same_surroundings(Line& line);

  // side_reencoded.cc
  bool run_reencoded(Line& line);
  bool keeps_implicit_operands(Line& matched, Line& edit);
  std::vector<Term> operation_arguments(Line& line, Line& matched, Line& edit,
                                        const std::set<std::string_view>& left_out);
  void finish_operation(Line& line, Line& edit, const std::string& name, const std::vector<Term>& arguments,
                        int first_result);

  // side_views.cc
  void look(Line& line, const Meaning& view, Views& views);
  Encoding encoding_of(Line& line, const OpcodeInfo& matched);
  bool is_turned(Line& matched, Line& edit);
  bool run_viewed(Line& line);

  Scene& s_;
  TermGraph& g_;
  Role role_;
  Side* kept_;
  std::set<const Line*> done_;
  Line* running_ = nullptr;
  bool has_written_listed_ = false;  // the running instruction has, by a relative write
  bool has_unknown_root_ = false;    // an edit of the root has run, which may have written any register
  size_t earlier_stores_ = 0;        // how many came before the instruction in hand
  std::vector<int> asked_;           // the operands whose numbers the last meaning wanted
  std::map<const Datum*, Content> contents_;
  std::vector<std::pair<PhysRegId, Content>> registers_;  // in the order of writing
};

}  // namespace remir::prove
