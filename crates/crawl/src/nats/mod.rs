//! A crawl on many machines, through two JetStream work queues: batches go out on one, and results
//! come back on the other. Either may be delivered twice, and only the first result counts.

mod access;
mod account;
mod coordinator;
mod message;
mod queue;
mod worker;

pub use self::access::Access;
pub use self::coordinator::QueueOptions;
pub use self::queue::Queue;
pub use self::worker::{WorkerEvent, work};
