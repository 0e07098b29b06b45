#include "dsl/prove/symbolic/memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace remir::prove {
namespace {

constexpr int64_t kFarthest = 4096;
constexpr unsigned kBlockBits = 4;

// An address as a sum that wraps at `bits`.
struct Sum {
  std::map<Term, int, ById> terms;  // with how often each is added
  UInt128 constant = 0;
  unsigned bits = 64;

  explicit Sum(Term address) {
    const bool is_widened = address->applies("extract") && address->arguments[1]->is_constant() &&
                            address->arguments[1]->constant.raw() == 0 &&
                            address->arguments[0]->shape.kind == Value::kBits &&
                            address->arguments[0]->shape.width < bits;
    if (is_widened) address = address->arguments[0];
    bits = address->shape.width;
    add(address, 1);
  }

  void add(Term term, int sign) {
    const bool is_alike = term->shape == ValueShape{Value::kBits, bits};
    if (term->is_constant() && (is_alike || term->shape.kind == Value::kInt)) {
      constant += sign * term->constant.raw();
    } else if (is_alike && (term->applies("add") || term->applies("sub"))) {
      add(term->arguments[0], sign);
      add(term->arguments[1], term->applies("add") ? sign : -sign);
    } else {
      terms[term] += sign;
    }
  }
};

}  // namespace

Memory::Memory(Scene& scene, Oracle oracle, std::vector<Access> matched, std::vector<Access> emitted,
               const std::vector<Access>& stores_before, const std::vector<Access>& stores_after)
    : s_(scene),
      g_(scene.graph),
      oracle_(std::move(oracle)),
      matched_(std::move(matched)),
      emitted_(std::move(emitted)) {
  const auto add = [&](const std::vector<Access>& accesses, std::vector<Span>& spans) {
    for (const Access& access : accesses) {
      if (!access.value->is_undefined() && !access.address->is_undefined()) spans.push_back(locate(access));
    }
  };
  add(matched_, loads_before_);
  add(stores_before, stores_before_);
  add(emitted_, loads_after_);
  add(stores_after, stores_after_);
  if (stores_before_.size() != stores_before.size() || stores_after_.size() != stores_after.size())
    throw Undecided("a store has no defined address or value");
  // An address may hold an earlier load, so the oldest comes first.
  std::vector<Span> loads = loads_before_;
  loads.insert(loads.end(), loads_after_.begin(), loads_after_.end());
  std::ranges::sort(loads, {}, [](const Span& load) { return load.access->value->id; });
  for (const Span& load : loads) {
    std::vector<Term> bytes;
    for (Place place = load.first; bytes.size() < load.bytes; ++place.offset)
      bytes.push_back(byte_at(place, time_of(*load.access)));
    const Term value = s_.slice(bytes, 0, 8 * load.bytes);
    resolved_[load.access->value] =
        g_.choose(g_.known(resolved(load.access->address)), value, g_.undefined());
  }
}

Term Memory::resolved(Term term) {
  return s_.assumptions.resolved(resolved_.empty() ? term : g_.substitute(term, resolved_));
}

Memory::Span Memory::locate(const Access& access) {
  const unsigned bytes = access.value->shape.width / 8;
  if (bytes == 0 || access.value->shape.width % 8 != 0) throw Undecided("an access is not of whole bytes");
  const Term address = s_.assumptions.resolved(access.address);
  if (std::optional<Place> place = after_located(access.space, address)) return {*place, bytes, &access};
  return {located_.emplace_back(address, by_anchor(access.space, address)).second, bytes, &access};
}

// The pieces of a wide access differ only in a constant, so one question settles them all.
std::optional<Memory::Place> Memory::after_located(const std::string& space, Term address) {
  const Sum sum(address);
  for (const auto& [earlier, place] : located_) {
    const Sum other(earlier);
    const auto distance =
        static_cast<int64_t>(Value::bits(sum.bits, sum.constant - other.constant).as_signed());
    if (place.space != space || other.bits != sum.bits || other.terms != sum.terms || distance < 0 ||
        distance > kFarthest)
      continue;
    const Term last_start = g_.integer((Int128{1} << sum.bits) - 1 - kFarthest);
    if (distance == 0 || sum.bits == 64 || !oracle_(g_.holds(g_.apply("gt", {earlier, last_start}))))
      return Place{space, place.anchor, place.offset + distance};
  }
  return std::nullopt;
}

Memory::Place Memory::by_anchor(const std::string& space, Term address) {
  std::vector<Term>& anchors = anchors_[space];
  for (const Term anchor : anchors) {
    if (anchor == address) return {space, anchor, 0};
    const std::optional<Assignment> example = oracle_(g_.known(anchor));
    if (!example) continue;
    const Value distance = value_of(g_.apply("sub", {address, anchor}), *example);
    if (!distance.is_defined() || distance.as_signed() < -kFarthest || distance.as_signed() > kFarthest)
      continue;
    Place place{space, anchor, static_cast<int64_t>(distance.as_signed())};
    if (!oracle_(g_.both(g_.known(address), g_.negation(g_.holds(g_.equal(address, address_of(place)))))))
      return place;
  }
  anchors.push_back(address);
  return {space, address, 0};
}

Term Memory::address_of(const Place& place, int64_t byte) {
  const int64_t offset = place.offset + byte;
  return offset == 0 ? place.anchor : g_.apply("add", {place.anchor, g_.constant(Value::bits(64, offset))});
}

// Other instructions may store between two matched ones. A new load takes the place of the only matched one,
// which the engine checks; or else it reads where the root stands.
// None stores to what a line accesses that is a peer, or goes.
const Line* Memory::time_of(const Access& load) const {
  const auto time_at = [&](const Line* line) {
    const auto matched = std::ranges::find_if(s_.lines, [&](const Line& each) { return &each == line; });
    return matched != s_.lines.end() && (matched->is_peer || s_.goes(*matched)) ? &s_.root() : line;
  };
  if (!load.is_new) return time_at(load.line);
  const Line* only = nullptr;
  for (const Access& each : matched_) {
    if (each.is_new) continue;
    if (only != nullptr && only != each.line) return &s_.root();
    only = each.line;
  }
  return only != nullptr ? time_at(only) : &s_.root();
}

Term Memory::byte_at(const Place& place, const Line* time) {
  const std::string name = fmt::format(".{} at {}", place.space, time->name);
  if (anchors_.at(place.space).size() == 1)
    return g_.variable(fmt::format("{} byte {}", name, place.offset), 8);
  return g_.function(name, 8, {resolved(address_of(place))});
}

Term Memory::is_at(const Place& place, const Span& span, unsigned byte) {
  if (place.space != span.first.space) return g_.truth(false);
  const Term is_same = place.anchor == span.first.anchor
                           ? g_.truth(place.offset == span.first.offset + byte)
                           : g_.equal(address_of(place), address_of(span.first, byte));
  return g_.both(is_same, span.access->guard);
}

Term Memory::content(const Place& place, const std::vector<Span>& stores) {
  Term content = byte_at(place, &s_.root());
  for (const Span& store : stores) {
    for (unsigned byte = 0; byte < store.bytes; ++byte) {
      if (const Term is_here = is_at(place, store, byte); !is_here->is(false)) {
        const Term value = g_.choose(g_.known(store.access->address),
                                     g_.extract(store.access->value, 8 * byte, 8), g_.undefined());
        content = g_.choose(is_here, value, content);
      }
    }
  }
  return content;
}

std::vector<Memory::Byte> Memory::stored_bytes() {
  std::vector<Place> seen;
  std::vector<Byte> bytes;
  for (const std::vector<Span>* stores : {&stores_before_, &stores_after_}) {
    for (const Span& store : *stores) {
      Place place = store.first;
      for (unsigned byte = 0; byte < store.bytes; ++byte, ++place.offset) {
        if (std::ranges::count(seen, place) != 0) continue;
        seen.push_back(place);
        bytes.push_back({fmt::format("byte {} of the {} store to .{}", byte,
                                     stores == &stores_before_ ? "old" : "new", place.space),
                         content(place, stores_before_), content(place, stores_after_)});
      }
    }
  }
  return bytes;
}

Term Memory::reads_too_much() {
  const auto block = [&](const Place& place, int64_t byte) {
    return g_.extract(address_of(place, byte), kBlockBits, 64 - kBlockBits);
  };
  const auto is_near = [&](const Place& place, unsigned byte) {
    Term near = g_.truth(false);
    for (const std::vector<Span>* spans : {&loads_before_, &stores_before_}) {
      for (const Span& span : *spans) {
        if (span.first.space != place.space) continue;
        const int64_t distance = place.offset + byte - span.first.offset;
        const Term runs = s_.follows_any_lane ? span.access->guard : g_.truth(true);
        if (span.first.anchor == place.anchor && distance >= 0 && std::cmp_less(distance, span.bytes))
          return runs;
        for (const unsigned end : {0U, span.bytes - 1})
          near = g_.either(near, g_.both(runs, g_.equal(block(place, byte), block(span.first, end))));
      }
    }
    return near;
  };
  Term all = g_.truth(true);
  for (const Span& load : loads_after_) {
    if (load.access->is_cell) continue;
    all = g_.both(all, g_.either(g_.negation(load.access->guard),
                                 g_.both(is_near(load.first, 0), is_near(load.first, load.bytes - 1))));
  }
  return g_.negation(all);
}

Term Memory::writes_too_much() {
  const auto is_update = [](const Span& store, const std::vector<Span>& loads) {
    return std::ranges::any_of(loads,
                               [&](const Span& load) { return load.access->line == store.access->line; });
  };
  const bool is_atomic =
      std::ranges::any_of(stores_before_, [&](const Span& store) { return is_update(store, loads_before_); });
  Term some = g_.truth(false);
  for (const Span& store : stores_after_) {
    if (store.first.space == "private" || is_update(store, loads_after_)) continue;
    if (is_atomic && !loads_after_.empty()) return g_.truth(true);
    Place place = store.first;
    for (unsigned byte = 0; byte < store.bytes; ++byte, ++place.offset) {
      Term is_written = g_.truth(false);
      for (const Span& old : stores_before_) {
        for (unsigned other = 0; other < old.bytes; ++other)
          is_written = g_.either(is_written, is_at(place, old, other));
      }
      some = g_.either(some, g_.both(store.access->guard, g_.negation(is_written)));
    }
  }
  return some;
}

}  // namespace remir::prove
