#include <gmock/gmock.h>

#include "base/library.hpp"
#include "drivers/stand_ins/installation.hpp"
#include "gpu/drivers/cuda/nvrtc.hpp"
#include "gpu/drivers/driver.hpp"
#include "gpu/ir/builder.hpp"

namespace hopsize::gpu::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* kInToolkit = "toolkit/lib64/libnvrtc.so.12";
constexpr const char* kInPackages = "nvidia/cuda_nvrtc/lib/libnvrtc.so.12";
constexpr const char* kAdvice = "pip install --upgrade nvidia-cuda-nvrtc-cu12";

class Cards : public Installation {
 protected:
  static std::vector<DeviceInfo> cards() {
    std::vector<DeviceInfo> devices = list_devices();
    std::erase_if(devices, [](const DeviceInfo& one) { return !one.name.starts_with("cuda"); });
    return devices;
  }

 private:
  /// Once loaded, it answers to the real driver's name.
  detail::Library<> driver_{{TWO_CARDS}};
};

TEST_F(Cards, WithoutACompilerTheBackEndSaysWhatToInstall) {
  EXPECT_THAT(cards(),
              ElementsAre(FieldsAre("cuda", false, HasSubstr("pip install 'hopsize[cuda]'"))));
}

TEST_F(Cards, OneThatNoCompilerKnowsIsUnusableAndHidesNoOther) {
  install(OLD_NVRTC, kInToolkit);
  const auto reason = AllOf(HasSubstr("compiles for sm_980"), HasSubstr(kAdvice));
  EXPECT_THAT(cards(), ElementsAre(FieldsAre("cuda:0", false, reason),
                                   FieldsAre("cuda:1", true, HasSubstr("sm_970"))));
  EXPECT_THAT([] { open_driver("cuda", 0); }, ThrowsMessage<DeviceError>(reason));
  EXPECT_EQ(open_driver("cuda", 1)->name(), "cuda:1");
}

TEST_F(Cards, EachGetsTheFirstCompilerThatKnowsItWhereverPipPutIt) {
  install(OLD_NVRTC, kInToolkit);
  for (const fs::path packages :
       {"venv/lib/python3.13/site-packages", "usr/local/lib/python3.11/dist-packages",
        "usr/local/lib64/python3.12/site-packages", "home/.local/lib/python3.12/site-packages",
        "pyenv/versions/3.12.4/lib/python3.12/site-packages", "target"}) {
    install(NEW_NVRTC, packages / kInPackages);
    EXPECT_THAT(Nvrtc(980).identity(), HasSubstr(packages / kInPackages));
    EXPECT_THAT(Nvrtc(970).identity(), HasSubstr(kInToolkit));
    fs::remove(root() / packages / kInPackages);
  }
}

TEST_F(Cards, ACompilerThatIsDamagedTooNewOrInNoPythonIsPassedOver) {
  install(NEW_NVRTC, kInToolkit);
  fs::resize_file(root() / kInToolkit, 10);
  install(NEW_NVRTC, "target/nvidia/cu13/lib/libnvrtc.so.13");
  install(NEW_NVRTC, fs::path("no-python/lib/python3.13/site-packages") / kInPackages);
  EXPECT_THROW(Nvrtc(980, 12), DeviceError);
  EXPECT_THAT(Nvrtc(980, 13).identity(), HasSubstr("cu13"));
}

// Last, because compiling keeps a compiler loaded for good.
TEST_F(Cards, AKernelWithMoreThreadsThanItsFunctionAllowsIsRefused) {
  install(NEW_NVRTC, kInToolkit);
  const auto allowed_threads = [](int threads) {
    try {
      const ir::Kernel kernel = ir::Builder("empty", threads).finish();
      open_driver("cuda", 0)->compile(kernel);
      return threads;
    } catch (const GroupTooLarge& refusal) {
      return refusal.allowed;
    }
  };
  EXPECT_EQ(allowed_threads(16), 16);
  EXPECT_EQ(allowed_threads(64), 24);
}

}  // namespace
}  // namespace hopsize::gpu::test
