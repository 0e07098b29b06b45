#pragma once

#include <cstdint>

namespace remir {

// What a Node is. The grammar that makes one says what its children are.
enum class Syntax : uint8_t {
  // clang-format off
  kBroken,  // an item with a syntax error: its first two words, if it has them
  // Shared by all the languages.
  kNumber, kString, kSymbol, kWord, kName, kValue, kRegister, kCall, kMember, kIndex, kUnary, kBinary,
  kOperator, kIf, kLet, kList, kTuple, kFn, kParameters, kFor, kVariables, kBody,
  // The items of a rule file.
  kTarget, kImport, kGroup, kExtern, kCells, kTable, kRow, kRule, kPattern, kMacro, kPass, kTest,
  // The parts of a rule.
  kPriority, kMatch, kWhere, kEmit, kRefuse, kClause, kAlternative, kBinding, kLabel, kLine, kResults,
  kInstr, kFlag, kAny, kComputed, kAs, kFields, kField, kKey, kOptional, kRest, kOperand, kPrefix, kClass,
  kType, kTie, kMany, kAlias, kMemory, kNothing, kChoice, kLoop, kIgnored,
  // The parts of a pass and of a test.
  kStep, kOnce, kBottomUp, kFixpoint, kSpread, kRun, kFinishSelection, kCommute, kRepair, kSsa, kAllocated,
  kOn, kMode, kSetting, kFeatures, kGiven, kMir, kExpect, kUnchanged, kStops, kFails,
  // A description.
  kStatement, kAtom, kWords, kProperties,
  // A file of meanings.
  kMeaning, kNamed, kSuffixes, kOpcodes, kOperands, kBind, kAssign, kEffect, kWhen, kScalar, kElementwise,
  kPiecewise, kOnEntry, kWholeQuad, kWholeWave, kEveryLane,
  // clang-format on
};

}  // namespace remir
