#include "engine/emulate/frame.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/emulate/meaning.h"

namespace remir {
namespace {

constexpr uint64_t kSpreadGap = 1 << 16;
constexpr uint64_t kCallArgumentBytes = 4096;

uint64_t aligned(uint64_t offset, uint64_t alignment) {
  return alignment == 0 ? offset : (offset + alignment - 1) / alignment * alignment;
}

bool has_layout(const Function& function) {
  return function.field("frameInfo.stackSize").value_or("0") != "0" ||
         std::ranges::any_of(function.stack(), [](const StackObject& object) {
           return object.index >= 0 && object.offset != 0;
         });
}

std::map<int64_t, const StackObject*> objects_of(const Function& function) {
  std::map<int64_t, const StackObject*> objects;
  for (const StackObject& object : function.stack()) objects[object.index] = &object;
  return objects;
}

}  // namespace

Frame::Frame(const Function& function, const Function& other, uint32_t base, bool has_callers)
    : base_(base),
      has_callers_(has_callers),
      is_laid_out_(!function.stack().empty() && has_layout(function)) {
  if (function.stack().empty()) return;
  const auto own = objects_of(function);
  const auto others = objects_of(other);
  is_other_laid_out_ = has_layout(other);
  bool uses_shared_objects = false;
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      makes_calls_ |= instr->is(kCall);
      uses_shared_objects |=
          !instr->is_debug && std::ranges::any_of(instr->operands, [&](const Operand& operand) {
            return operand.kind == Operand::kFrameIndex && operand.value >= 0 &&
                   others.contains(operand.value);
          });
    }
  }

  uint64_t start = 0;
  uint64_t alignment = 1;
  for (const auto& [index, object] : own) {
    if (index < 0)
      start =
          std::max<int64_t>(static_cast<int64_t>(start), object->offset + static_cast<int64_t>(object->size));
    if (index >= 0) alignment = std::max(alignment, object->alignment);
  }
  start = aligned(start, alignment);

  std::map<int64_t, uint64_t> offsets;
  uint64_t end = start;
  for (const auto& [index, object] : own) {
    const StackObject* twin = others.contains(index) ? others.at(index) : nullptr;
    if (index < 0 || is_laid_out_) {
      offsets[index] = object->offset;
    } else if (twin != nullptr && is_other_laid_out_) {
      offsets[index] = twin->offset;
    } else if (const auto local =
                   object->local_offset || twin == nullptr ? object->local_offset : twin->local_offset) {
      offsets[index] = start + *local;
    } else if (twin == nullptr && !uses_shared_objects && !others.empty() && others.rbegin()->first >= 0 &&
               object->type != "spill-slot" && index == own.rbegin()->first) {
      offsets[index] = start;  // it is the others, merged
    } else {
      continue;
    }
    if (index >= 0) end = std::max(end, offsets[index] + object->size);
  }
  for (const auto& [index, object] : own) {
    if (offsets.try_emplace(index, aligned(end, object->alignment)).second)
      end = offsets[index] + object->size;
    objects_.push_back({index, base + offsets[index], object->size, object->type == "spill-slot"});
  }
  index_addresses();
}

void Frame::index_addresses() {
  std::vector<std::pair<uint64_t, size_t>> edges;
  std::set<size_t> open{objects_.size()};
  for (size_t at = 0; at < objects_.size(); ++at) {
    const Object& object = objects_[at];
    if (object.size == 0) continue;
    edges.insert(edges.end(), {{object.address, at}, {object.address + object.size, at}});
    if (object.address + object.size < object.address) open.insert(at);
  }
  std::ranges::sort(edges);
  by_address_ = {{0, *open.begin()}};
  for (const auto& [address, at] : edges) {
    if (!open.insert(at).second) open.erase(at);
    by_address_.emplace_back(address, *open.begin());
  }
}

Frame Frame::spread_out() const {
  Frame spread = *this;
  uint64_t end = base_;
  for (Object& object : spread.objects_) {
    if (object.index >= 0) object.address = aligned(end, kSpreadGap) + kSpreadGap;
    end = std::max(end, object.address + object.size);
  }
  spread.index_addresses();
  return spread;
}

uint64_t Frame::address_of(int64_t index) const {
  const auto found = std::ranges::lower_bound(objects_, index, {}, &Object::index);
  if (found == objects_.end() || found->index != index) throw Undecided("a frame index has no stack object");
  return found->address;
}

const Frame::Object* Frame::object_at(uint64_t address) const {
  if (objects_.empty()) return nullptr;
  const auto after = std::ranges::upper_bound(by_address_, address, {}, &std::pair<uint64_t, size_t>::first);
  return after[-1].second == objects_.size() ? nullptr : &objects_[after[-1].second];
}

bool Frame::allows(uint64_t address, uint64_t bytes) const {
  return is_callers(address + bytes - 1) || (makes_calls_ && address - base_ < kCallArgumentBytes) ||
         (object_at(address) != nullptr && object_at(address + bytes - 1) != nullptr);
}

}  // namespace remir
