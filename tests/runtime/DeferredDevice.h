#pragma once
#include "runtime/Device.h"
#include "runtime/Event.h"
#include "support/Error.h"

#include <atomic>
#include <cstring>
#include <deque>
#include <functional>
#include <mutex>

namespace picket::test {

/// Stands in for a GPU on any machine. It has memory of its own, and its streams do nothing until someone
/// waits, which is the slowest that a real one may be.
class DeferredDevice : public runtime::Device {
public:
  using Address = runtime::Address;

  class Backlog {
  public:
    size_t add(std::function<void()> work) {
      std::lock_guard lock(mutex);
      waiting.push_back(std::move(work));
      return done + waiting.size();
    }
    void runThrough(size_t number) {
      std::lock_guard lock(mutex);
      while (done < number && !waiting.empty()) {
        std::function<void()> work = std::move(waiting.front());
        waiting.pop_front();
        ++done;
        work();
      }
    }

  private:
    std::mutex mutex;
    std::deque<std::function<void()>> waiting;
    size_t done = 0;
  };

  struct Marker : runtime::Marker {
    void wait() override { backlog->runThrough(number); }
    uint64_t nanoseconds() override { return *time; }

    std::shared_ptr<Backlog> backlog;
    size_t number = 0;
    std::shared_ptr<uint64_t> time = std::make_shared<uint64_t>();
  };

  struct Stream : runtime::Stream {
    explicit Stream(DeferredDevice &device) : device(device) {}

    void launch(runtime::DeviceKernel &, const runtime::Launch &) override {}
    void fill(Address, std::span<const std::byte>, size_t) override {}
    void copy(Address target, Address source, size_t bytes) override {
      backlog->add(
          [=] { std::memcpy(reinterpret_cast<void *>(target), reinterpret_cast<void *>(source), bytes); });
    }
    void write(Address target, const void *source, size_t bytes) override {
      device.bytesReceived += bytes;
      copy(target, reinterpret_cast<Address>(source), bytes);
    }
    void read(void *target, Address source, size_t bytes) override {
      copy(reinterpret_cast<Address>(target), source, bytes);
    }
    std::unique_ptr<runtime::Marker> mark(bool) override {
      auto marker = std::make_unique<Marker>();
      marker->backlog = backlog;
      marker->number = backlog->add([time = marker->time] { *time = runtime::nanosecondsNow(); });
      return marker;
    }
    void finish() override { backlog->runThrough(SIZE_MAX); }

    DeferredDevice &device;
    std::shared_ptr<Backlog> backlog = std::make_shared<Backlog>();
  };

  struct Memory : runtime::Allocation {
    explicit Memory(size_t size) : bytes(size) {}
    Address address() const override { return reinterpret_cast<Address>(bytes.data()); }
    std::vector<std::byte> bytes;
  };

  const runtime::DeviceInfo &info() const override { return description; }
  std::unique_ptr<runtime::Allocation> allocate(size_t bytes, runtime::MemoryKind) override {
    return std::make_unique<Memory>(bytes);
  }
  std::unique_ptr<runtime::Allocation> adopt(void *, size_t) override { return nullptr; }
  std::unique_ptr<runtime::Executable> build(const ir::KernelModule &) override {
    throw Error(ErrorKind::BuildFailed, "this device runs no kernels");
  }
  std::unique_ptr<runtime::Stream> createStream() override { return std::make_unique<Stream>(*this); }

  /// Devices are never destroyed, and the runtime relies on that.
  static DeferredDevice &create() {
    static auto &all = *new std::deque<DeferredDevice>;
    return all.emplace_back();
  }

  std::atomic<size_t> bytesReceived = 0;

private:
  runtime::DeviceInfo description{.kind = runtime::DeviceKind::Cuda, .name = "deferred"};
};

} // namespace picket::test
