//! The pieces of objects that have been fetched or are on their way, within a limit on memory.
//!
//! A pass over a table first gives its plan. Whenever a reader enters one of the plan's requests,
//! those that it will enter next are sent. Room is made by dropping the piece that was wanted
//! longest ago.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::{RemoteHandle, Shared};
use object_store::{GetOptions, ObjectMeta, ObjectStore};

use crate::failure::Failure;
use crate::network::{AT_ONCE, Network};
use crate::plan::{LEAST_REQUEST, bytes_in, request_bytes, requests, successors};

/// One version of an object.
pub struct Version {
    id: u64,
    pub store: Arc<dyn ObjectStore>,
    pub meta: ObjectMeta,
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// It has no bytes if the object is another by now.
pub type Fetch = Shared<RemoteHandle<Result<Option<Bytes>, Arc<Failure>>>>;

impl Version {
    pub fn new(store: Arc<dyn ObjectStore>, meta: ObjectMeta) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT.fetch_add(1, Relaxed), store, meta }
    }

    /// Only the bytes in `range`, if they are still this version's.
    pub async fn fetch(&self, range: Range<u64>) -> Result<Option<Bytes>, Failure> {
        let strong_tag = self.meta.e_tag.clone().filter(|tag| !tag.starts_with("W/"));
        let options = GetOptions::new().with_range(Some(range)).with_if_match(strong_tag);
        match self.store.get_opts(&self.meta.location, options).await {
            // A server may ignore the condition.
            Ok(reply) if self.is(&reply.meta) => reply.bytes().await.map(Some),
            Ok(_) | Err(Failure::Precondition { .. } | Failure::NotFound { .. }) => Ok(None),
            Err(failure) => Err(failure),
        }
    }

    pub fn is(&self, other: &ObjectMeta) -> bool {
        // Azure quotes a tag in a reply, but not in a listing.
        let [ours, theirs] =
            [&self.meta, other].map(|meta| meta.e_tag.as_deref().map(|tag| tag.trim_matches('"')));
        self.meta.size == other.size
            && match ours.zip(theirs) {
                Some((ours, theirs)) => ours == theirs,
                None if self.meta.last_modified.timestamp() == 0 => true,
                None => self.meta.last_modified.timestamp() == other.last_modified.timestamp(),
            }
    }
}

/// An object's id, and a position in it.
type Spot = (u64, u64);

struct Piece {
    end: u64,
    fetch: Fetch,
    wanted_at: u64,
}

struct Planned {
    version: Arc<Version>,
    range: Range<u64>,
    is_entered: bool,
    /// The request that its reader is likely to enter next.
    next: usize,
}

/// An object, and some of its ranges that are read side by side.
pub type Part = (Arc<Version>, Vec<Range<u64>>);

pub struct Cache {
    capacity: u64,
    threads: usize,
    /// How far each reader's requests run ahead of it.
    ahead: u64,
    held: u64,
    pieces: BTreeMap<Spot, Piece>,
    clock: u64,
    by_time: BTreeMap<u64, Spot>,
    plan: Vec<Planned>,
    plan_by_start: BTreeMap<Spot, usize>,
}

impl Cache {
    pub fn new(capacity: u64, threads: usize) -> Self {
        Self {
            capacity,
            threads,
            ahead: ahead_within(capacity, threads),
            held: 0,
            pieces: BTreeMap::new(),
            clock: 0,
            by_time: BTreeMap::new(),
            plan: Vec::new(),
            plan_by_start: BTreeMap::new(),
        }
    }

    /// For a pass whose readers take one part at a time.
    pub fn plan(&mut self, parts: Vec<Part>) {
        // On small parts they stay close together, and so need only one stretch ahead of them all.
        let own = ahead_within(self.capacity, self.threads);
        let are_small = parts.iter().all(|(_, ranges)| bytes_in(ranges) <= own);
        self.plan_tasks([parts], if are_small { 1 } else { self.threads });
    }

    /// For a pass whose readers each take the first task that is left, and read its parts in turn.
    pub fn plan_tasks(&mut self, tasks: impl IntoIterator<Item = Vec<Part>>, readers: usize) {
        self.ahead = ahead_within(self.capacity, readers);
        let tasks = Vec::from_iter(tasks.into_iter().map(|parts| requests(parts, self.ahead)));
        let nexts = successors(tasks.iter().map(Vec::len), readers);
        let planned =
            |((version, range), next)| Planned { version, range, is_entered: false, next };
        self.plan = tasks.into_iter().flatten().zip(nexts).map(planned).collect();
        let starts = self.plan.iter().map(|one| (one.version.id, one.range.start));
        self.plan_by_start = starts.zip(0..).collect();
    }

    /// The piece that holds the start of `wanted`, and where that piece starts.
    pub fn piece(
        &mut self,
        version: &Arc<Version>,
        wanted: Range<u64>,
        network: &Network,
    ) -> (u64, Fetch) {
        let spot = (version.id, wanted.start);
        let planned = self.plan_by_start.range((version.id, 0)..=spot).next_back();
        let planned = planned.map(|(_, &i)| i).filter(|&i| self.plan[i].range.end > wanted.start);
        if let Some(entered) = planned.filter(|&i| !self.plan[i].is_entered) {
            self.run_ahead(entered, network);
        }
        if self.holder(spot).is_none() {
            let unplanned =
                (wanted.end - wanted.start).clamp(LEAST_REQUEST, request_bytes(self.ahead));
            let end = planned.map_or(wanted.start + unplanned, |i| self.plan[i].range.end);
            self.send(version, wanted.start..end.min(version.meta.size), network);
        }
        let holder = self.holder(spot).expect("the newest piece is not dropped");
        (holder.1, self.touch(holder).fetch.clone())
    }

    fn run_ahead(&mut self, entered: usize, network: &Network) {
        let (mut bytes, mut at) = (0, entered);
        for _ in 0..2 * AT_ONCE {
            let Some(&Planned { ref version, ref range, is_entered, next }) = self.plan.get(at)
            else {
                break;
            };
            bytes += range.end - range.start;
            if bytes > self.ahead && at != entered {
                break;
            } else if !is_entered {
                self.want(&version.clone(), range.clone(), network);
            }
            at = next;
        }
        self.plan[entered].is_entered = true;
    }

    /// Fetches what an earlier pass has not left here.
    fn want(&mut self, version: &Arc<Version>, mut range: Range<u64>, network: &Network) {
        range.end = range.end.min(version.meta.size);
        while !range.is_empty() {
            range.start = match self.holder((version.id, range.start)) {
                Some(holder) => self.touch(holder).end,
                None => self.send(version, range.clone(), network),
            };
        }
    }

    /// Asks for the range as far as the next piece, and gives that end.
    fn send(&mut self, version: &Arc<Version>, range: Range<u64>, network: &Network) -> u64 {
        let spot = (version.id, range.start);
        let next = self.pieces.range(spot..(version.id, range.end)).next();
        let end = next.map_or(range.end, |((_, start), _)| *start);
        self.held += weight(range.start..end);
        while self.held > self.capacity
            && let Some((_, oldest)) = self.by_time.pop_first()
        {
            self.held -= self.pieces.remove(&oldest).map_or(0, |old| weight(oldest.1..old.end));
        }
        let (version, fetches) = (version.clone(), network.fetches.clone());
        let fetch = network.spawn(async move {
            let _turn = fetches.acquire().await;
            // A small body would keep the connection's whole buffer alive.
            let compact = |bytes: Bytes| match end - range.start < LEAST_REQUEST * 8 {
                true => Bytes::copy_from_slice(&bytes),
                false => bytes,
            };
            Ok(version.fetch(range.start..end).await?.map(compact))
        });
        self.pieces.insert(spot, Piece { end, fetch: fetch.shared(), wanted_at: 0 });
        self.touch(spot).end
    }

    fn holder(&self, spot: Spot) -> Option<Spot> {
        let (&holder, piece) = self.pieces.range((spot.0, 0)..=spot).next_back()?;
        (piece.end > spot.1).then_some(holder)
    }

    fn touch(&mut self, spot: Spot) -> &Piece {
        let piece = self.pieces.get_mut(&spot).expect("it was just found");
        self.by_time.remove(&piece.wanted_at);
        self.clock += 1;
        piece.wanted_at = self.clock;
        self.by_time.insert(self.clock, spot);
        piece
    }
}

/// While a piece waits for its turn, each reader fetches this much and reads as much.
fn ahead_within(capacity: u64, readers: usize) -> u64 {
    const FURTHEST: u64 = 64 << 20;
    (capacity / 3 / readers as u64).min(FURTHEST)
}

fn weight(range: Range<u64>) -> u64 {
    const UPKEEP: u64 = 1024;
    range.end - range.start + UPKEEP
}
