#pragma once
#include "runtime/Device.h"
#include "runtime/Event.h"
#include "support/Error.h"

namespace picket::runtime {

/// What a command does, such as `launch(...)` or `readBuffer(...)`. It may run on any thread, and is
/// destroyed only once the device has done it, so it can own the memory that it uses.
using Work = std::function<void(Device &, Stream &)>;

struct Command {
  Work work;                   ///< Empty for a command that only marks a point in the queue.
  std::vector<EventPtr> after; ///< It is cancelled if one of these fails.
  bool observed =
      false; ///< Its event will be waited for while later commands run. It costs a marker on a GPU.
  bool timed = false;
  // These matter only in a queue that is out of order.
  bool afterAllEarlier = false;
  bool beforeAllLater = false;
};

/// The failure of a command that did not run because an event that it waited for had failed.
class Cancelled : public Error {
public:
  Cancelled() : Error(ErrorKind::KernelFailed, "the command waited for an event that failed") {}
};

enum class QueueOrder { InOrder, OutOfOrder };

/// Runs commands on one device, asynchronously. Any thread may use a queue.
class Queue {
public:
  explicit Queue(Device &device, QueueOrder order = QueueOrder::InOrder);
  /// Waits for the commands that can run. Those that wait for an event still run later.
  ~Queue();
  Queue(const Queue &) = delete;
  Queue &operator=(const Queue &) = delete;

  Device &device() const;

  EventPtr enqueue(Command command);
  EventPtr enqueue(Work work) { return enqueue(Command{.work = std::move(work)}); }

  /// Starts the commands now, on the queue's own thread. Without it they start when a thread waits for one,
  /// or after a millisecond or two.
  void flush();

  /// Waits for all the commands so far, then calls `throwIfFailed`.
  void finish();

  /// Throws the first failure, other than a cancellation, since the last time that it threw.
  void throwIfFailed();
  /// The same failure, returned. Null if there is none.
  std::exception_ptr takeFailure();
  /// For a failure that the program has heard of through its event.
  void forget(const std::exception_ptr &failure);

  /// Throws InvalidArgument in a callback of this queue, which cannot wait for its commands.
  void checkMayWait();

private:
  std::shared_ptr<Scheduler> scheduler;
};

} // namespace picket::runtime
