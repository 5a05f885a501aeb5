//! The calls that wait for the client to come back with an answer.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use uuid::Uuid;

/// A waiting call may hold downloaded skills, so neither their number nor their time is open.
const CAPACITY: usize = 16;
const PATIENCE: Duration = Duration::from_mins(15);

/// Values kept under unguessable tickets, each good for one use.
pub(crate) struct WaitingRoom<T>(Arc<Mutex<VecDeque<(String, T)>>>);

impl<T: Send + 'static> WaitingRoom<T> {
    pub(crate) fn new() -> Self {
        Self(Arc::default())
    }

    /// Keeps `value` for a while, and gives its ticket. In a full room, the oldest one is dropped.
    pub(crate) fn admit(&self, value: T) -> String {
        let ticket = Uuid::new_v4().simple().to_string();
        let mut seats = self.0.lock();
        if seats.len() == CAPACITY {
            seats.pop_front();
        }
        seats.push_back((ticket.clone(), value));
        let (room, expired) = (Arc::downgrade(&self.0), ticket.clone());
        tokio::spawn(async move {
            tokio::time::sleep(PATIENCE).await;
            drop(room.upgrade().and_then(|room| Self(room).take(&expired)));
        });
        ticket
    }

    pub(crate) fn take(&self, ticket: &str) -> Option<T> {
        let mut seats = self.0.lock();
        let index = seats.iter().position(|(held, _)| held == ticket)?;
        seats.remove(index).map(|(_, value)| value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_full_room_drops_the_oldest() {
        let room = WaitingRoom::new();
        let tickets: Vec<String> = (0..=CAPACITY).map(|number| room.admit(number)).collect();
        assert_eq!(room.take(&tickets[0]), None);
        assert_eq!(room.take(&tickets[1]), Some(1));
        assert_eq!(room.take(&tickets[1]), None);
    }

    #[tokio::test(start_paused = true)]
    async fn a_ticket_expires() {
        let room = WaitingRoom::new();
        let (early, late) = (room.admit("early"), room.admit("late"));
        tokio::time::sleep(PATIENCE / 2).await;
        assert_eq!(room.take(&early), Some("early"));
        tokio::time::sleep(PATIENCE).await;
        assert_eq!(room.take(&late), None);
    }
}
