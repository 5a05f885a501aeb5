//! What the connections need to know of a visit.

use std::sync::Arc;

use super::lanes::Turn;
use super::{Holding, HostClock, Lanes, Pace};
use crate::Resolver;

/// What a crawl lends to one visit.
#[derive(Clone)]
pub struct Means {
    /// Its memory.
    pub holding: Arc<Holding>,
    /// Where it unpacks and parses.
    pub lanes: Lanes,
    /// What its time limits go by.
    pub clock: Arc<HostClock>,
    /// Looks up its names, with time limits of its own.
    pub resolver: Arc<dyn Resolver>,
}

pub(crate) struct Visit {
    pub(crate) pace: Arc<dyn Pace>,
    pub(crate) holding: Arc<Holding>,
    pub(crate) turn: Turn,
    pub(crate) clock: Arc<HostClock>,
    pub(crate) resolver: Arc<dyn Resolver>,
    /// Known from the start, so that the first answer does not call for a second connection.
    pub(crate) is_public: bool,
}
