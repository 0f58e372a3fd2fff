//! The events that wait for their turn in one step.
//!
//! Nearly every event passes through here, and most leave before the next commit. So they lie in two flat buffers,
//! with no allocation and no index, and only those that a commit finds here are ever written.

use foldhash::HashMap;
use penstock_sdk::{Stamp, Time, Value};

use crate::{
    state::{Id, Stored},
    wire,
};

/// A waiting event's place in the order: its time, input, rank and arrival.
pub type Turn = (Time, u32, u64, u64);

#[derive(Clone, Copy, Default)]
pub struct Ticket {
    pub stamp: Stamp,
    pub input: u32,
    /// The event behind it in its lane.
    pub next: Id,
    /// Counts the step's events, and is the key under which this one is stored.
    arrival: u64,
    heap_bytes: u32,
    present: bool,
    saved: bool,
    /// Its id is in `unsaved`, perhaps for an event that had it before.
    listed: bool,
}

impl Ticket {
    pub fn turn(&self) -> Turn {
        (self.stamp.time, self.input, self.stamp.rank, self.arrival)
    }

    /// For its partition; being in its lane, it is not for its member.
    pub fn is_late(&self) -> bool {
        self.stamp.marks & Stamp::LATE_FOR_PARTITION != 0
    }
}

#[derive(Default)]
pub struct Waiting {
    /// How many fields each input has, and the most of them.
    widths: Vec<usize>,
    stride: usize,
    tickets: Vec<Ticket>,
    values: Vec<Value>,
    free: Vec<Id>,
    pub arrivals: u64,
    unsaved: Vec<Id>,
    /// The arrivals of the stored events that have left.
    gone: Vec<u64>,
    heap_bytes: usize,
    /// Where a sweep goes on, and the first arrival that it need not write, since a commit will.
    sweep: (usize, u64),
    /// While restoring: the id of each arrival.
    loaded: HashMap<u64, Id>,
}

impl Waiting {
    pub fn new(widths: Vec<usize>) -> Self {
        Self { stride: widths.iter().copied().max().unwrap_or(0), widths, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.tickets.len() - self.free.len()
    }

    /// An estimate of the memory that it takes.
    pub fn bytes(&self) -> usize {
        self.len() * (size_of::<Ticket>() + self.stride * size_of::<Value>()) + self.heap_bytes
    }

    #[inline]
    pub fn ticket(&self, id: Id) -> &Ticket {
        &self.tickets[id as usize]
    }

    #[inline]
    pub fn link(&mut self, id: Id, next: Id) {
        self.tickets[id as usize].next = next;
    }

    pub fn values(&self, id: Id) -> &[Value] {
        &self.values[id as usize * self.stride..][..self.widths[self.ticket(id).input as usize]]
    }

    #[inline]
    pub fn add(&mut self, input: u32, stamp: Stamp, values: &[Value]) -> Id {
        let id = self.place(self.arrivals, input, stamp, values);
        self.arrivals += 1;
        if !std::mem::replace(&mut self.tickets[id as usize].listed, true) {
            self.unsaved.push(id);
        }
        id
    }

    #[inline]
    fn place(&mut self, arrival: u64, input: u32, stamp: Stamp, values: &[Value]) -> Id {
        let id = self.free.pop().unwrap_or_else(|| {
            self.tickets.push(Ticket::default());
            self.values.resize(self.tickets.len() * self.stride, Value::Null);
            (self.tickets.len() - 1) as Id
        });
        let ticket = &mut self.tickets[id as usize];
        *ticket = Ticket { stamp, input, arrival, present: true, listed: ticket.listed, ..Ticket::default() };
        // A free row is all null, as the fields are that nothing uses.
        let row = self.values[id as usize * self.stride..][..self.widths[input as usize]].iter_mut();
        row.zip(values).filter(|(_, value)| !value.is_null()).for_each(|(place, value)| *place = value.clone());
        id
    }

    /// Takes an event out. Its values take the place of those in `values`.
    #[inline]
    pub fn take(&mut self, id: Id, values: &mut Vec<Value>) {
        let ticket = &mut self.tickets[id as usize];
        ticket.present = false;
        if ticket.saved {
            self.gone.push(ticket.arrival);
            self.heap_bytes -= ticket.heap_bytes as usize;
        }
        let row = &mut self.values[id as usize * self.stride..][..self.widths[ticket.input as usize]];
        values.clear();
        values.extend(row.iter_mut().map(std::mem::take));
        self.free.push(id);
    }

    /// Ends a restore, and returns the events in the order of their turns.
    pub fn restored(&mut self) -> Vec<Id> {
        let mut ids: Vec<Id> = std::mem::take(&mut self.loaded).into_values().collect();
        ids.sort_unstable_by_key(|id| self.ticket(*id).turn());
        self.gone.clear();
        ids
    }

    fn write(&self, tag: u8, id: Id, out: &mut Vec<u8>) -> wire::Result<()> {
        let ticket = self.ticket(id);
        wire::put(out, &(tag, ticket.arrival, true, ticket.input, ticket.stamp, self.values(id)))
    }

    fn note_saved(&mut self, id: Id) {
        let beyond_slot = |value: &Value| match value {
            Value::Text(text) if text.is_heap_allocated() => text.len(),
            Value::Object(inner) | Value::List(inner) => size_of_val::<[Value]>(inner),
            _ => 0,
        };
        let bytes = self.values(id).iter().map(beyond_slot).sum::<usize>().try_into().unwrap_or(u32::MAX);
        let ticket = &mut self.tickets[id as usize];
        (ticket.saved, ticket.heap_bytes) = (true, bytes);
        self.heap_bytes += bytes as usize;
    }
}

impl Stored for Waiting {
    fn save(&mut self, tag: u8, out: &mut Vec<u8>) -> wire::Result<()> {
        self.gone.drain(..).try_for_each(|arrival| wire::put(out, &(tag, arrival, false)))?;
        for at in 0..self.unsaved.len() {
            let id = self.unsaved[at];
            self.tickets[id as usize].listed = false;
            if self.ticket(id).present {
                self.write(tag, id, out)?;
                self.note_saved(id);
            }
        }
        self.unsaved.clear();
        Ok(())
    }

    fn begin_sweep(&mut self) {
        self.sweep = (0, self.arrivals);
    }

    fn rewrite(&mut self, tag: u8, out: &mut Vec<u8>, until: usize) -> wire::Result<bool> {
        while let Some(ticket) = self.tickets.get(self.sweep.0).filter(|_| out.len() < until) {
            if ticket.present && ticket.arrival < self.sweep.1 {
                self.write(tag, self.sweep.0 as Id, out)?;
            }
            self.sweep.0 += 1;
        }
        Ok(self.sweep.0 == self.tickets.len())
    }

    fn load(&mut self, bytes: &mut &[u8]) -> wire::Result<()> {
        let (arrival, present): (u64, bool) = wire::take(bytes)?;
        self.arrivals = self.arrivals.max(arrival.min(u64::MAX / 2) + 1);
        let mut values = Vec::new();
        if let Some(id) = self.loaded.remove(&arrival) {
            self.take(id, &mut values);
        }
        if present {
            let (input, stamp): (u32, Stamp) = wire::take(bytes)?;
            wire::take_all(bytes, &mut values)?;
            if (input as usize) < self.widths.len() {
                let id = self.place(arrival, input, stamp, &values);
                self.note_saved(id);
                self.loaded.insert(arrival, id);
            }
        }
        Ok(())
    }
}
