// The part of the wave that stands in for an instruction without a meaning.
#include <algorithm>
#include <bit>
#include <memory>

#include "engine/emulate/unknown.h"
#include "engine/emulate/wave.h"

namespace remir {
namespace {

Word word_of(const Value& value) {
  return {static_cast<uint32_t>(value.low()), value.is_defined() ? 0 : ~0U};
}

}  // namespace

void Wave::apply_unknown(Op& op) {
  if (!options_.is_compared) throw Undecided(op.cause);
  if (op.unknown == nullptr) op.unknown = std::make_shared<Unknown>(describe_unknown(op, program_));
  registers_.grow();
  const Unknown& unknown = *op.unknown;
  uint64_t common = mix(unknown.texts, unknown.reads_mode ? mode_ : 0);
  if (unknown.reads_other_lanes && unknown.is_per_lane) common = mix(common, other_lanes(unknown));
  const Word memory = unknown.reads_memory ? memory_.digest(unknown.space) : Word{};
  const bool is_effect = (unknown.stores || unknown.has_side_effects) && active_ != 0;
  const Word place = is_effect ? place_of_effect(unknown.has_side_effects ? "" : unknown.space) : Word{};

  // The last one is the whole wave's.
  std::array<uint64_t, kMaxLanes + 1> digests{};
  LaneMask poisoned = 0;
  std::vector<Word> words;
  const LaneMask first = LaneMask{1} << (std::countr_zero(active_) % kMaxLanes);
  for_each_lane(unknown.is_per_lane ? active_ : first, [&](unsigned lane) {
    words = {{static_cast<uint32_t>(unknown.shape)}, place};
    read_sources(unknown, lane, words);
    words.push_back({static_cast<uint32_t>(common)});
    uint64_t digest =
        mix(mix(memory.bits, place.bits), unknown.reads_other_lanes && unknown.is_per_lane ? lane : 0);
    for (const Word word : words) {
      digest = mix(digest, word.bits);
      if ((word.poison | memory.poison) != 0) poisoned |= LaneMask{1} << lane;
    }
    digests[lane] = digest;
    if (options_.variant == 0) plain_digests_.insert(digest);
    digests[kMaxLanes] = mix(digests[kMaxLanes], digest);
    if (is_effect) effects_[unknown.is_per_lane ? lane : kMaxLanes].push_back({op.instr, words});
  });
  if (is_effect && unknown.has_side_effects) memory_.let_others_in(false);
  if (is_effect && unknown.stores) memory_.store_unknown(unknown.space, active_);
  write_results(op, digests, poisoned);

  const uint64_t choice = mix(digests[kMaxLanes], input_->seed);
  if (unknown.writes_lane_mask && lane_mask_)
    write_mask(*lane_mask_, {active_ & (choice | mix(choice, 1) | mix(choice, 2))});
  if (unknown.target != nullptr && (unknown.always_jumps || choice % 2 == 0)) jump_ = unknown.target->index;
}

// Two sources that commute are put in order.
void Wave::read_sources(const Unknown& unknown, unsigned lane, std::vector<Word>& words) {
  std::vector<size_t> commuting;
  for (const Unknown::Place& source : unknown.sources) {
    if (source.commutes) commuting.insert(commuting.end(), {words.size(), (source.bits + 31) / 32});
    if (source.is_lane_bit) {
      words.push_back(word_of(registers_.read_bit(source.location, lane, lane)));
      continue;
    }
    for (unsigned done = 0; done < source.bits; done += 32) {
      const unsigned width = std::min(source.bits - done, 32U);
      std::optional<Value> value;
      if (extension_ != nullptr && instr_->info != nullptr && source.operand >= 0 && source.bits <= 32)
        value = extension_->read(*instr_, source.operand, width, lane);
      words.push_back(word_of(
          value ? *value : registers_.read(Locations::part(source.location, done, width), width, lane)));
    }
  }
  if (commuting.size() != 4 || commuting[1] != commuting[3]) return;
  const std::span left = std::span(words).subspan(commuting[0], commuting[1]);
  const std::span right = std::span(words).subspan(commuting[2], commuting[3]);
  if (std::ranges::lexicographical_compare(right, left, {}, &Word::bits, &Word::bits))
    std::ranges::swap_ranges(left, right);
}

// The inactive lanes of a virtual register hold nothing.
uint64_t Wave::other_lanes(const Unknown& unknown) {
  uint64_t digest = active_;
  for (const Unknown::Place& source : unknown.sources) {
    const Location& location = source.location;
    const size_t position = &source - unknown.sources.data();
    if (!location.is_per_lane) continue;
    for_each_lane(
        location.is_physical ? kAllLanes >> (kMaxLanes - program_.lanes()) : active_, [&](unsigned lane) {
          for (unsigned done = 0; done < source.bits; done += 32) {
            const unsigned width = std::min(source.bits - done, 32U);
            digest += mix(mix(lane + done * kMaxLanes, source.commutes ? -1 : position),
                          registers_.read(Locations::part(location, done, width), width, lane).low());
          }
        });
  }
  return digest;
}

void Wave::write_results(const Op& op, const std::array<uint64_t, kMaxLanes + 1>& digests,
                         LaneMask poisoned) {
  size_t position = 0;
  for (const Unknown::Place& result : op.unknown->results) {
    const Location& to = result.location;
    if (result.is_lane_bit) {
      MaskWrite mask{.poison = poisoned};
      for_each_lane(active_, [&](unsigned lane) {
        mask.bits |= (mix(digests[lane], input_->seed + position) & 1) << lane;
      });
      write_mask(to, mask);
      ++position;
      continue;
    }
    for (unsigned done = 0; done < to.bits; done += 32, ++position) {
      const unsigned width = std::min(to.bits - done, 32U);
      const Roles roles = position < op.result_roles.size() ? op.result_roles[position] : 0;
      const auto put = [&](unsigned lane, LaneMask lanes) {
        const bool is_scrambled =
            options_.scrambles && lane < kMaxLanes && !plain_digests_.contains(digests[lane]);
        const uint32_t bits =
            is_scrambled ? mix(digests[lane], position) : input_->word(position, digests[lane], roles);
        const Value value = (poisoned & lanes) != 0 ? Value() : Value::bits(width, bits);
        const bool is_extended =
            extension_ != nullptr && instr_->info != nullptr && result.operand >= 0 && to.bits <= 32;
        if (!is_extended || !extension_->write(*instr_, result.operand, value, lane % kMaxLanes))
          registers_.write(Locations::part(to, done, width), value, lanes);
      };
      if (!to.is_per_lane) put(kMaxLanes, kAllLanes);
      for_each_lane(to.is_per_lane ? active_ : 0, [&](unsigned lane) { put(lane, LaneMask{1} << lane); });
    }
  }
}

Word Wave::place_of_effect(std::string_view space) const {
  return {static_cast<uint32_t>(
      mix(mix(memory_.words_stored(space), trace_.events()), effects_[kMaxLanes].size()))};
}

}  // namespace remir
