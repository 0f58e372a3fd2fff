//! A list that grows without moving what it holds. A `Vec` of a million rows would copy them again and again, and
//! take twice their memory while it does.

const CHUNK: usize = 1024;

pub struct Slots<T> {
    chunks: Vec<Vec<Option<T>>>,
}

impl<T> Slots<T> {
    pub fn new() -> Self {
        Self { chunks: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.chunks.last().map_or(0, |last| (self.chunks.len() - 1) * CHUNK + last.len())
    }

    /// Adds an empty slot, and returns its place.
    pub fn grow(&mut self) -> usize {
        let place = self.len();
        if place.is_multiple_of(CHUNK) {
            // Most tables have a few rows.
            self.chunks.push(Vec::with_capacity(place.min(CHUNK)));
        }
        self.chunks[place / CHUNK].push(None);
        place
    }

    #[inline]
    pub fn get(&self, place: usize) -> Option<&T> {
        self.chunks.get(place / CHUNK)?.get(place % CHUNK)?.as_ref()
    }

    #[inline]
    pub fn get_mut(&mut self, place: usize) -> Option<&mut T> {
        self.slot(place)?.as_mut()
    }

    #[inline]
    pub fn slot(&mut self, place: usize) -> Option<&mut Option<T>> {
        self.chunks.get_mut(place / CHUNK)?.get_mut(place % CHUNK)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.chunks.iter().flatten().flatten()
    }
}
