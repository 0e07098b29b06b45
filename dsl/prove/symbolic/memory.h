#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "dsl/prove/symbolic/side.h"

namespace remir::prove {

// Values for which the path's assumptions and this condition hold, or nothing. Throws Undecided.
using Oracle = std::function<std::optional<Assignment>(Term condition)>;

// The bytes that the loads and stores of a path touch. Addresses that provably lie a constant apart are
// written as one anchor and offsets, so that the solver compares addresses once and not for each pair of
// bytes.
class Memory {
 public:
  // A byte that one of the sides stores to.
  struct Byte {
    std::string name;
    Term before, after;
  };

  // `matched` are the loads of the matched instructions, and `emitted` those of the drafts.
  Memory(Scene& scene, Oracle oracle, std::vector<Access> matched, std::vector<Access> emitted,
         const std::vector<Access>& stores_before, const std::vector<Access>& stores_after);

  // With each load replaced by its bytes.
  Term resolved(Term term);
  std::vector<Byte> stored_bytes();
  // That a draft reads outside the aligned 16 bytes around what the matched instructions touch, which may not
  // exist.
  Term reads_too_much();
  // That a draft writes a shared byte that the root leaves alone, other than by one atomic update.
  Term writes_too_much();

 private:
  struct Place {
    std::string space;
    Term anchor;
    int64_t offset;

    bool operator==(const Place&) const = default;
  };
  struct Span {
    Place first;
    unsigned bytes;
    const Access* access;
  };

  Span locate(const Access& access);
  std::optional<Place> after_located(const std::string& space, Term address);
  Place by_anchor(const std::string& space, Term address);
  Term address_of(const Place& place, int64_t byte = 0);
  Term byte_at(const Place& place, const Line* time);
  Term is_at(const Place& place, const Span& span, unsigned byte);
  Term content(const Place& place, const std::vector<Span>& stores);
  const Line* time_of(const Access& load) const;

  Scene& s_;
  TermGraph& g_;
  Oracle oracle_;
  std::vector<Access> matched_, emitted_;
  std::vector<Span> loads_before_, loads_after_, stores_before_, stores_after_;
  std::map<std::string, std::vector<Term>> anchors_;  // by space
  std::vector<std::pair<Term, Place>> located_;       // the addresses that took a search
  std::unordered_map<Term, Term> resolved_;
};

}  // namespace remir::prove
