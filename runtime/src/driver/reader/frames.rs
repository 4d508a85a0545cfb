//! Finds frames that state their own length in a stream with noise.

use std::marker::PhantomData;

/// What some bytes begin with.
pub enum Scan<F> {
    /// And how many bytes it takes.
    Frame(F, usize),
    Unfinished,
    Noise,
}

pub trait Framed: Sized {
    /// Only a bounded number of bytes may be `Unfinished`.
    fn scan(bytes: &[u8]) -> Scan<Self>;
}

pub struct Decoder<F> {
    pending: Vec<u8>,
    frames: PhantomData<fn() -> F>,
}

impl<F> Default for Decoder<F> {
    fn default() -> Self {
        Self { pending: Vec::new(), frames: PhantomData }
    }
}

impl<F: Framed> Decoder<F> {
    pub fn push(&mut self, bytes: &[u8]) -> Vec<F> {
        self.pending.extend(bytes);
        self.decode(false)
    }

    /// The line has fallen silent, so an unfinished frame was noise. Gives the frames that it hid.
    pub fn finish(&mut self) -> Vec<F> {
        self.decode(true)
    }

    fn decode(&mut self, is_over: bool) -> Vec<F> {
        let (mut frames, mut at) = (Vec::new(), 0);
        while at < self.pending.len() {
            at += match F::scan(&self.pending[at..]) {
                Scan::Frame(frame, length) => {
                    frames.push(frame);
                    length
                }
                Scan::Unfinished if !is_over => break,
                Scan::Unfinished | Scan::Noise => 1,
            };
        }
        self.pending.drain(..at);
        frames
    }
}
