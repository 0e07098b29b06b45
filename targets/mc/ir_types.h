#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/base/source_file.h"
#include "targets/mc/ir_cursor.h"
#include "targets/mc/ir_symbols.h"

namespace remir::mc {

// A type of IR, laid out as on AMD's GPUs.
struct IrType {
  enum Kind : uint8_t { kInteger, kHalf, kBrainFloat, kFloat, kDouble, kPointer, kVector, kArray, kStruct };

  Kind kind = kInteger;
  uint64_t bits = 0;  // without the padding that `size` ends with
  uint64_t size = 0;  // in bytes
  uint64_t alignment = 1;
  uint64_t preferred_alignment = 1;
  uint64_t address_space = 0;
  uint64_t count = 0;                   // of elements or members
  std::vector<const IrType*> members;   // of an array or a vector, only the first
  std::vector<uint64_t> member_starts;  // of a struct, in bytes

  bool is_scalar() const { return kind < kVector; }
  const IrType& member(uint64_t index) const { return *members[kind == kStruct ? index : 0]; }
  // In bits, since a vector's elements are packed.
  uint64_t start_of(uint64_t index) const;
};

// Reads types, and keeps them. Its methods throw InputError.
class IrTypes {
 public:
  // `file` holds the IR. R600's pointers all have 32 bits.
  IrTypes(const SourceFile& file, const IrSymbols& symbols, bool is_r600)
      : file_(file), symbols_(symbols), is_r600_(is_r600) {}

  const IrSymbols& symbols() const { return symbols_; }
  const IrType& read(IrCursor& cursor, int depth = 0);
  void expect(IrCursor& cursor, std::string_view piece) const;
  void check_depth(IrCursor& cursor, int depth) const;
  [[noreturn]] void fail(std::string_view where, std::string_view reason) const;

 private:
  IrType read_sequence(IrCursor& cursor, IrType::Kind kind, int depth);
  IrType read_struct(IrCursor& cursor, bool is_packed, int depth);
  const IrType& read_scalar(IrCursor& cursor);
  const IrType& read_named(IrCursor& cursor, int depth);

  const SourceFile& file_;
  const IrSymbols& symbols_;
  bool is_r600_;
  std::deque<IrType> types_;
  std::unordered_map<std::string, const IrType*> scalars_, named_;
};

}  // namespace remir::mc
