// Keeps the real encoders out of the link. They hold parts of LLVM, whose options would clash with the
// host's.
#include "engine/encode/encoder.h"
#include "targets/gcn/gcn.h"
#include "targets/r600/r600.h"

namespace remir {
namespace {

class LeftToHost final : public Encoder {
 public:
  std::string encode(const Module& /*module*/, std::span<const Function* const> /*functions*/,
                     CodeFormat /*format*/, std::vector<Diagnostic>& /*warnings*/) const override {
    throw InputError("in a plug-in, the compiler encodes");
  }
};

const LeftToHost kLeftToHost;

}  // namespace

const Encoder& gcn::encoder() { return kLeftToHost; }
const Encoder& r600::encoder() { return kLeftToHost; }

}  // namespace remir
