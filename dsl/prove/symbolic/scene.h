#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dsl/ir/program.h"
#include "dsl/prove/smt/term.h"
#include "dsl/prove/symbolic/catalog.h"
#include "dsl/prove/symbolic/paths.h"
#include "dsl/prove/symbolic/vocabulary.h"

namespace remir::prove {

struct Line;

// What an operand holds. It starts out as anything, and each question about it narrows it for this path.
struct Datum {
  enum Kind : uint8_t {
    kVirtual = 1,
    kPhysical = 2,
    kImmediate = 4,
    kSymbol = 8,
    kFrameIndex = 16,
    kRegister = kVirtual | kPhysical,
    kAnything = 31,
  };

  std::string name;  // of its variables
  uint8_t kinds = kAnything;
  unsigned bits = 0;         // of a register that has no generic type; else see `types`
  TypeSet* types = nullptr;  // shared with the operands that must have the same type
  uint32_t banks = ~0U;      // bit i stands for Description::banks[i], and the next for none
  PhysRegId reg = 0;
  std::string convention;  // the name of the meaning that says what this register holds
  Term selector = nullptr;
  Term is_per_lane = nullptr;
  Term is_undef = nullptr;
  bool is_type_stated = false;  // the rule has asked about its type

  bool is_fresh = false;
  bool is_reclassed = false;     // the emit gives it another class
  bool is_clobber = false;       // an implicit result that the rule does not state
  bool is_read_only = false;     // the emit marks it `undef`
  bool has_given_value = false;  // a quoted meaning has made its `input`
  Term cell = nullptr;           // the address in private memory that the register stands for

  Term number = nullptr;  // of a setting, or of a constant that the rule made
  std::string word;       // of a predicate, an intrinsic or a subregister index
  Line* producer = nullptr;
  Datum* whole = nullptr;  // of which it is a part, from bit `offset`
  unsigned offset = 0;
  Datum* same_as = nullptr;
  Datum* in_register_of = nullptr;  // another value that the same register holds at another time
  std::vector<Term> input;          // its bits as variables, from the lowest
  std::map<std::string, bool> answers;
};

// A datum as a rule holds it.
struct Held {
  Datum* datum = nullptr;
  Term neg = nullptr;
  Term abs = nullptr;
  ValueType type;
  Line* reader = nullptr;
};

struct Slot {
  Datum* datum = nullptr;
  // In a pattern, the modifiers that it must have; in a draft, those that came with the value.
  Term neg = nullptr;
  Term abs = nullptr;
  bool is_named = false;
  bool keeps_modifiers = false;
};

// A matched instruction, or a draft of a new one.
struct Line {
  std::string name;
  const OpcodeSet* opcodes = nullptr;  // those that it may have
  bool is_any = true;                  // the rule does not name its opcode
  bool has_layout = false;
  bool is_commuted = false;
  bool is_peer = false;
  int results = -1;
  int count = -1;  // of its explicit operands
  unsigned memory_bits = 0;

  std::map<int, Slot> slots;
  std::map<PhysRegId, Datum*> implicit_uses, implicit_defs;
  std::vector<Datum*> listed_uses, listed_defs;  // implicit operands that are no named registers
  std::map<std::string, Term> flags;
  std::map<char, Datum*> typed;  // the first operand with each type letter

  std::pair<Datum*, int> awaited;  // what it defines, and as which result; linked once its layout is known
  std::vector<std::pair<unsigned, Datum*>>
      pieces;  // the inputs of a REG_SEQUENCE that the rule took, by offset

  bool is_draft = false;
  Line* edited = nullptr;
  bool keeps_opcode = false;  // what it does not set, `edited` has
  int next_result = 0;
  int next_use = 0;
};

// A lane mask that an instruction reads or writes lane by lane.
struct WaveMask {
  Term word = nullptr;     // its bits in the active lanes; a variable, if an instruction writes it
  Term own_bit = nullptr;  // in the lane that the proof follows
  Term written = nullptr;  // all that its register then holds; null if it is only read
  bool clears_inactive_lanes = false;
};

// How far the opcodes that a rule matches with `any`, or only edits, are interpreted.
enum class Reading : uint8_t {
  kNamedOpcodes,  // those that it names
  kNoEdits,       // not even those, if it edits them
  kViews,         // only how an edited one forms its address, picks its sources and places its result
  kEveryOpcode,   // `any` stands for each in turn, with its meaning
};

// The instructions and values on one path through a rule.
class Scene {
 public:
  enum HandleKind : uint8_t { kHeld, kLine, kMemory, kList };

  Scene(Catalog& catalog, TermGraph& graph, Paths& paths, const Rule& rule, const Vocabulary& vocabulary);

  const Description& description() const { return catalog.target.description; }
  Line& root() { return lines.front(); }

  // Paths.
  bool either() { return paths.choose(2) == 0; }
  // The answer to a question that has no bearing on values, the same each time.
  bool answer(Datum& datum, const std::string& question);
  // Goes one way for each value of a term that chooses between some.
  Term settled(Term term);
  // Goes one way for each of these numbers that the term may be, and one for none of them.
  std::optional<unsigned> one_of(Term number, const std::vector<unsigned>& candidates);
  // A counterexample on this path may not be real.
  void doubt(std::string cause);

  // The machine.
  Subtarget subtarget();
  unsigned lanes();
  // The number of the lane that the proof follows, and the mask of the active ones at the root.
  Term lane();
  Term active_lanes();
  // A field of the floating-point mode.
  Term mode(std::string_view field);
  // Splits the CPUs by their answers.
  void split_cpus(const std::function<std::string(int cpu)>& answer);
  void split_cpus_by(std::string_view attribute);
  bool is_on(CpuMask mask);

  // Instructions.
  Line& new_line(const OpcodeSet& opcodes);
  // Narrows its opcodes to those with one answer, and gives one of them.
  const OpcodeInfo& ask(Line& line, const std::string& question, const Catalog::Answer& answer);
  const OpcodeInfo& layout(Line& line);
  const OpcodeInfo& opcode(Line& line);
  int results(Line& line);
  int operand_count(Line& line);
  bool has_operand(Line& line, int index);
  const OperandInfo* operand_info(Line& line, int index);
  Datum& operand(Line& line, int index);
  // -1 if there is none.
  int index_of(Line& line, const Value& key);
  Datum& implicit_use(Line& line, PhysRegId reg);
  // The results of a matched line besides the root that a draft at the root defines.
  std::vector<Datum*> taken_over(Line& line);
  // Whether the drafts stand for it, as settle_fates in engine/safety/fate.h decides.
  bool goes(Line& line);
  Term flag(Line& line, std::string_view name);
  // The bits of an operand's number under a modifier's mask; a flag that is set has them all.
  Term modifier_bits(Line& line, ModifierBits bits);
  // That nothing besides neg and abs changes how the source is read.
  Term has_only_signs(Line& line, int source);
  unsigned memory_bits(Line& line);
  // The size of the registers that the operand takes; 0 if any.
  unsigned class_bits(const OperandInfo* info);
  unsigned class_bits(ClassId reg_class);
  // Its registers are lane masks, which the description gives one bit.
  bool is_mask_class(ClassId reg_class) const;

  // Values.
  Datum& new_datum(std::string name);
  Datum& new_number(Term number);
  Datum& new_word(std::string_view word);
  Datum& new_register(std::string name, PhysRegId reg);
  static Datum& identity(Datum& datum);
  void unify(Datum& a, Datum& b);
  bool is_kind(Datum& datum, uint8_t kinds);
  void keep_kinds(Datum& datum, uint8_t kinds);
  TypeSet* new_types(const TypeTest& test);
  void keep_types(Datum& datum, const TypeTest& test);
  // Narrows its types to those with one answer, and gives one of them.
  RegisterType ask_type(Datum& datum, const std::function<int64_t(const RegisterType&)>& answer);
  RegisterType type(Datum& datum);
  unsigned size(Datum& datum);
  bool is_lane_mask(Datum& datum);
  Term per_lane(Datum& datum);
  Term selector(Datum& datum);
  // The size of the machine register that holds it.
  unsigned storage(const RegisterType& type);
  unsigned storage(Datum& datum);
  void keep_storage(Datum& datum, unsigned bits);
  // Its bits, if nothing in the scene computes it.
  Term input(Datum& datum, unsigned low, unsigned width);
  // As the engine's function of this name.
  Term float_pattern(Term number, ValueType::Kind kind, unsigned width);
  Term slice(const std::vector<Term>& pieces, unsigned low, unsigned width);

  // Handles.
  Term hold(Held value);
  Term hold(Datum& datum) { return hold({.datum = &datum}); }
  Term handle(HandleKind kind, const Line& line);
  Term new_list(std::vector<Term> items = {});
  Held* held(Term term);
  Line* line(Term term, HandleKind kind = kLine);
  std::vector<Term>* list(Term term);

  Catalog& catalog;
  TermGraph& graph;
  Paths& paths;
  const Rule& rule;
  const Vocabulary& vocabulary;
  Reading reading = Reading::kNamedOpcodes;  // has no bearing on run_rule
  std::function<bool()> is_wanted;           // if set, run_rule gives the path up once this is false
  bool follows_any_lane = false;             // and not only an active one
  Assumptions assumptions;
  CpuMask cpus;
  std::string doubt_cause;
  std::vector<Term> slots;
  std::deque<Line> lines;  // the root first
  std::deque<Datum> data;
  std::vector<Line*> placed;
  std::vector<Datum*> overwritten;
  std::vector<WaveMask> masks;                // in the order in which they were met
  std::map<Term, std::string> header_fields;  // the path that each unknown word came from

 private:
  TypeSet those_that(TypeSet types, const TypeTest& test) const;
  Datum& make_operand(Line& line, int index);
  void make_setting(Datum& datum, const OperandInfo& info);
  void give_generic_type(Datum& datum, Line& line, int index);

  unsigned modes_ = 0;  // those that this path is for, once it has chosen
  std::deque<TypeSet> type_sets_;
  std::deque<Held> held_;
  std::deque<std::vector<Term>> lists_;
};

}  // namespace remir::prove
