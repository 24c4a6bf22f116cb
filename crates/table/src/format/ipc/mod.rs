//! Arrow IPC. Files and streams are read; files are written.

mod outline;
mod read;
mod write;

pub use outline::MAGIC;
pub use read::open;
pub use write::IpcSink;
