//! What all the objects of a job share.

use std::sync::{Arc, Mutex};

use curvefold_base::{Result, Watch};
use tokio::sync::Semaphore;

use crate::cache::Cache;
use crate::network::Network;

const MIB: u64 = 1 << 20;

/// The memory that a job gives to its requests, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    fetched: u64,
    unsent: u64,
}

impl Room {
    /// For a job that may use this much in all.
    pub fn within(memory: u64) -> Self {
        Self {
            fetched: (memory / 10).clamp(8 * MIB, 1024 * MIB),
            unsent: (memory / 20).clamp(5 * MIB, 64 * MIB),
        }
    }

    /// S3 takes no smaller parts than 5 MiB.
    pub(crate) fn part_bytes(self) -> usize {
        (self.unsent / 8).max(5 * MIB) as usize
    }

    /// All that it takes, with the part that is being filled, the connections and their code.
    pub fn total(self, reads: bool, writes: bool) -> u64 {
        const CLIENT: u64 = 8 * MIB;
        u64::from(reads || writes) * CLIENT
            + u64::from(reads) * self.fetched / 4 * 5
            + u64::from(writes) * (self.unsent + self.part_bytes() as u64)
    }
}

pub struct Shared {
    pub cache: Mutex<Cache>,
    pub room: Room,
    /// A permit for each part that is on its way to a store.
    pub parts: Arc<Semaphore>,
    pub network: Network,
}

impl Shared {
    pub fn start(room: Room, threads: usize, watch: Watch) -> Result<Self> {
        Ok(Self {
            cache: Mutex::new(Cache::new(room.fetched, threads)),
            room,
            parts: Semaphore::new(room.unsent as usize / room.part_bytes()).into(),
            network: Network::start(threads.min(8), watch)?,
        })
    }
}
