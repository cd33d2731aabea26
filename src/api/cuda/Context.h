#pragma once
#include "api/cuda/Status.h"
#include "runtime/Queue.h"

#include <thread>

namespace picket::cudart {

class Context;

using AttributeValues = std::map<cudaLaunchAttributeID, cudaLaunchAttributeValue>;

struct Stream {
  Stream(Context &context, unsigned flags, bool isCommon = false);

  Context &context;
  const unsigned flags;
  const bool isCommon; ///< It is the default stream that all threads share.
  const uint64_t id;
  std::atomic<int> priority = 0; ///< A hint.
  AttributeValues attributes;
  runtime::Queue queue;
  runtime::EventPtr last; ///< Guarded by the context's mutex.
};

using StreamPtr = std::shared_ptr<Stream>;

enum class Order {
  InStream,
  /// For a graph's node. It follows the stream's last ordinary command, and the next one follows it. Between
  /// two branches, an observer sees only the order that they name.
  AsBranch,
};

/// A program's state on one device: its streams, the order between them, and the failure that has ended its
/// work. Each device has a primary context, and the driver API can create more. Each thread has a stack of
/// contexts, and both interfaces use the one on top. A context's address is its handle, and stays valid.
class Context {
public:
  /// The primary ones. There is one for each device of the best kind there is, so that a program for several
  /// GPUs is not given the CPU as one more.
  static std::span<Context *const> all();
  static Context &at(int number);
  static Context &create(int number);
  /// Refuses a handle that is made up, or whose context has been destroyed.
  static Context &named(const void *handle);

  /// The top of the calling thread's stack. Null if that is empty.
  static Context *top();
  /// Returns what was on top.
  static Context *pop();
  /// The calling thread's, whatever its state. The runtime API gives a thread that has none the first.
  static Context &selected();
  /// The calling thread's. Throws the status of a kernel that has failed, until the device is reset.
  static Context &current();

  /// Waits for the work of all devices. Failures are printed.
  static void drain();
  /// Called on the main thread, it has the work drained as the process starts to exit.
  static void drainAtExit();

  /// Replaces the top of the calling thread's stack.
  void select();
  void push();

  bool isPrimary() const { return this == all()[number]; }

  StreamPtr defaultStream();
  /// The calling thread's own. A thread that has ended leaves its stream to the next with the same id.
  StreamPtr threadStream();
  StreamPtr createStream(unsigned flags);
  void destroyStream(const StreamPtr &stream);

  /// Orders the command as CUDA does: the default stream and those that are not non-blocking wait for each
  /// other. A stream that captures makes a node of the work instead, and the result is null.
  runtime::EventPtr enqueue(Stream &stream, runtime::Command &&command, Order order = Order::InStream);
  /// A command that does nothing, and whose end can be waited for.
  runtime::EventPtr mark(Stream &stream, bool timed = false);
  bool isIdle(Stream &stream);

  /// These throw the status of a kernel that has failed. A null `event` has nothing to wait for.
  void wait(Stream &stream, const runtime::EventPtr &event);
  void synchronize(Stream &stream);
  void synchronize();
  void throwIfFailed() const;

  /// Waits for the work, then forgets any failure.
  void recover();
  /// The same, and forgets the streams.
  void reset();

  static inline std::atomic<bool> waitsAfterEachCommand = false;

  runtime::Device &device;
  const int number;
  std::atomic<unsigned> flags = 0;
  std::atomic<unsigned> references = 0;    ///< The driver API's.
  std::atomic<bool> servesRuntime = false; ///< The runtime API has used it, and never lets it go.
  std::atomic<bool> isDestroyed = false;
  /// By `cudaLimit`. Only the sizes of the stack and the heap bind.
  std::array<std::atomic<size_t>, 7> limits{1024, 1 << 20, 8 << 20, 0, 2048, 64, 0};

private:
  Context(runtime::Device &device, int number) : device(device), number(number) {}

  /// Adds the last commands of the other streams that the stream's next one follows.
  void addPredecessors(const Stream &stream, runtime::Command &command) const;
  void noteFailure(llvm::function_ref<void()> wait);

  std::mutex mutex;
  StreamPtr legacy;
  std::map<std::thread::id, StreamPtr> ofThreads;
  std::vector<StreamPtr> streams; ///< With the default ones.
  std::atomic<cudaError_t> failure = cudaSuccess;
};

/// Takes the work of the streams that capture a graph.
class Recorder {
public:
  virtual ~Recorder() = default;
  virtual bool records(Stream &stream) = 0;
  /// Refuses a marker, since the host is about to wait for it.
  virtual void record(Stream &stream, runtime::Work work) = 0;
  /// The stream is going.
  virtual void forget(Stream &stream) = 0;
};

/// Null while no stream captures.
inline constinit std::atomic<Recorder *> recorder = nullptr;

/// Throws if the handle is not a live stream, or if its device has failed.
StreamPtr findStream(cudaStream_t handle);

} // namespace picket::cudart
